"""Times the store at a million items."""
