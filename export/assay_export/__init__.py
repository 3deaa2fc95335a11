"""Turns fitted models into a bundle, and proves that the two agree."""
