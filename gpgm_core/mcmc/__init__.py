"""Sampling trees by MCMC: a compiled sampler for classification trees, and one for any prior written in Python."""
