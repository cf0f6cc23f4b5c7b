"""The demos' pictures and sounds. `build.py` makes them from the text in source/."""
