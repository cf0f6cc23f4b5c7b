"""The loops over every agent. Importing one of these modules imports numba."""
