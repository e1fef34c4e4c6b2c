"""Repositories: reading their files, and running the real git."""
