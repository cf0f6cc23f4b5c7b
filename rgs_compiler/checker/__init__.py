"""Turns the syntax tree into the checked tree, and goes on after each mistake."""
