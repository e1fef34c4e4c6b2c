"""The commands that copy, verify, repair and purge the ledger."""
