"""Kernels of sight cones and fog. They know nothing of worlds."""
