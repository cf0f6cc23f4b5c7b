"""Bodies, walls, sight and areas."""
