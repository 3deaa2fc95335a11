"""Labelled files and a recipe to fitted models; and the measurement of a bundle."""
