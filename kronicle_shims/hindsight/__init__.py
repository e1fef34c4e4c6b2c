"""Views of the ledger: what happened, why, and what an edit would do. Nothing here writes to a store."""
