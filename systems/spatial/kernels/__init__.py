"""Kernels of the spatial index. They know nothing of worlds."""
