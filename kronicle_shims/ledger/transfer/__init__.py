"""Moving a ledger: export, import and backup."""
