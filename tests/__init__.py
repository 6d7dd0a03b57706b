"""The tests. This file is read before NumPy is, so it can still limit the libraries' threads."""

import gc
import os

# Idle BLAS threads spin, which costs each of the many processes a fifth of its start.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")

# At the default of 700, the collector takes a tenth of the time of imports and of Python's loops.
gc.set_threshold(20_000)
