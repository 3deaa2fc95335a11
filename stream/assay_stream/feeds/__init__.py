"""Fills the input topic from a platform or from files."""
