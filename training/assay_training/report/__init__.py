"""Evaluations, as people and programs read them. Only the page needs the `report` extra."""
