"""The tests. This file is read before NumPy is, so it can still limit the libraries' threads."""

import os

# Idle BLAS threads spin, which costs each of the many processes a fifth of its start.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")
