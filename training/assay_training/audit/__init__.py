"""Measures a bundle on the fixed splits of the research data, beside a baseline."""
