"""Measures and wraps text, for the game and the tools alike. It needs no OpenGL."""
