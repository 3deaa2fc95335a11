"""Retrained bundles: kept in the database, compared, run in shadow, promoted and rolled back."""
