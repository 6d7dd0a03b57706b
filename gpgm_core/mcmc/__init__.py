"""Sampling trees by MCMC.

Classification and regression trees have a compiled sampler. From the bottom up, its kernels are in
``nodes``, ``thresholds``, ``leaves``, ``growing``, ``moves`` and ``tempering``. ``programs``
samples any prior that is written in Python. ``stretches`` runs either of the two, and ``summary``
describes the chains. ``forests`` merges their kept trees, and ``predicting`` sends new rows down.
"""

from gpgm_core.kernels import forget_stale

forget_stale(__file__)
