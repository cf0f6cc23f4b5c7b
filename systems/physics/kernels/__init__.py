"""Kernels of rays, bodies and areas. They know nothing of worlds."""
