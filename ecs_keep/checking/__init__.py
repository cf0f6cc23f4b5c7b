"""Finds the mistakes in a game's files without playing it, for `ecs-keep check`."""
