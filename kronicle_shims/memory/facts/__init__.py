"""`remember`, `correct`, `forget` and `release`."""
