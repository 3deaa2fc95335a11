"""Who may use the server: accounts, their sessions, and API tokens."""
