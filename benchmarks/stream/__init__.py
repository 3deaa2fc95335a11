"""The stream job against a real broker: faults and memory."""
