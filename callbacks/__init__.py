"""The dashboard's pages. Each module has a ``layout`` and a ``register`` for its callbacks, and holds no maths."""
