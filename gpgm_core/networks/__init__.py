"""Bayesian network structure learning. It knows tables, and nothing of trees."""
