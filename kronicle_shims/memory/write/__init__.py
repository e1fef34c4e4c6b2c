"""`put`, `supersede` and `tombstone`."""
