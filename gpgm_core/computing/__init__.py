"""Computing whatever a stored run, study or sampling still lacks."""
