"""Verbs that belong to no system."""
