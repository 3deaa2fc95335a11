"""Tables and archives, as data sets are published. Imported only when one is read."""
