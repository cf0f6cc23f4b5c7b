"""The order of the systems, and one step through them."""
