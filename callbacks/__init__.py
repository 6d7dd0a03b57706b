"""The dashboard's pages.

Each page has a ``layout``, and a ``register`` that adds its callbacks. None holds any maths.
"""
