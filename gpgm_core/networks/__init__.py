"""Learning Bayesian networks, and inference in them. This package knows tables, but not trees.

A *variable* is a column of a table, and a *parent* here is always a network parent. A *family* is
a variable, called the child, together with its parents.
"""

from gpgm_core.kernels import forget_stale

forget_stale(__file__)
