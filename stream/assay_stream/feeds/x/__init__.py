"""The filtered stream of the X API v2."""
