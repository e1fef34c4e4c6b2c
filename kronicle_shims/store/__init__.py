"""The databases that can hold a ledger. They know tables and transactions, and nothing of what those mean."""
