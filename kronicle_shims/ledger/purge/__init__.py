"""Taking text out of the ledger, while every link and proof stays."""
