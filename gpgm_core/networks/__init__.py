"""Bayesian network structure learning. It knows tables, and nothing of trees."""

from gpgm_core.kernels import forget_stale

forget_stale(__file__)
