"""Turns kernels into machine code: ahead of time for a wheel, or by numba's JIT in a checkout.

Only `signatures`, `registry` and `loading` are used in play. The rest is for compiling.
"""
