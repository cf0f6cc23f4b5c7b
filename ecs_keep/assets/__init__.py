"""The file cache, JSON and sprite sheets."""
