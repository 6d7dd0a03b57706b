"""What a view selects from a stored run or study, as numbers. Nothing is drawn here."""
