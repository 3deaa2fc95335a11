"""The stream job against a real broker: faults, memory, rate and latency."""
