"""Navigation's compiled algorithms. They know arrays, and nothing of worlds."""
