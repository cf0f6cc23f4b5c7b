"""What every system runs on: the state, resources, input, signals, verbs and kernels."""
