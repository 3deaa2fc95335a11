"""Decides who is calling and what they may do, and serves accounts and tokens."""
