"""The built-in systems: a module or package per subject, with its kernels and verbs."""
