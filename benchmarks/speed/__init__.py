"""Assay and its peers, timed in turns on the same cores and items. `make bench` runs it."""
