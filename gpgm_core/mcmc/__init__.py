"""Sampling trees by MCMC: a compiled sampler for classification trees, and one for any prior written in Python."""

from gpgm_core.kernels import forget_stale

forget_stale(__file__)
