"""Wiring becomes a plan of flat arrays, which numba kernels run."""
