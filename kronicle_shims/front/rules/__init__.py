"""Is this command world-changing, and which folder does it act on? docs/rules.md explains the data."""
