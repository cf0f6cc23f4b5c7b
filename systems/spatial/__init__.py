"""The spatial index, and the questions about groups that it answers."""
