"""Runs the server as one process, or as several that act as one."""
