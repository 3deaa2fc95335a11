"""The figures of the dashboard. They hold no text, and leave the examples out."""
