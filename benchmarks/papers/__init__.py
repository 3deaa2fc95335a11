"""Reproduces the published methods, and compares `gated` with each on the same rows."""
