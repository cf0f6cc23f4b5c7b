"""Turns kernels into machine code: ahead of time for a wheel, or by numba's JIT in a checkout.

Only `signatures` and `registry` are used in play. The rest needs numba, or is for building.
"""
