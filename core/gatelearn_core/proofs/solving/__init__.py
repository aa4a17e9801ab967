"""The solvers that propose weights and witnesses. The checker trusts none of them."""
