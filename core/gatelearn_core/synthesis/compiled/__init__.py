"""The code that numba compiles for the search."""
