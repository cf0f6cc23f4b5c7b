"""From a world to the GPU."""
