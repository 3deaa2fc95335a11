"""Bytes and files, in the forms that users have them, to items."""
