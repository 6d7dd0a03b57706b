"""Genetic programming on DEAP, with ECJ's rules."""
