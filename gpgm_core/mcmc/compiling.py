"""How the tree sampler's small kernels are compiled."""

from numba.extending import register_jitable

# An inner kernel is inlined into the kernel that calls it, and is cached with that one. It gets
# no wrapper for calls from Python, which would be slow to compile. It also counts no references to
# its arrays (``_nrt=False``), which would cost more than most of these kernels' own work. So an
# inner kernel must neither allocate an array nor return one.
inner_kernel = register_jitable(_nrt=False, forceinline=True)

# This is the same, but it is not inlined. Copies of a large kernel would be slow to compile.
large_inner_kernel = register_jitable(_nrt=False)
