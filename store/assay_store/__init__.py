"""What moderators work on: cases, decisions and accounts, in SQLite or PostgreSQL."""
