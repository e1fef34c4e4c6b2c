"""Asking the ledger, and writing notes and facts to it."""
