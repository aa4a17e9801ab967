"""The code that numba compiles. It is imported only when its machine code is not cached."""
