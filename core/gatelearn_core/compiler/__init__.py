"""Makes machine code of kernels. Nothing else uses the insides of numba and LLVM."""
