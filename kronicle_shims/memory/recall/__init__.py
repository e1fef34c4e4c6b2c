"""`recall`: searching the ledger."""
