"""Assay and its peers, timed side by side. `make bench` runs it."""
