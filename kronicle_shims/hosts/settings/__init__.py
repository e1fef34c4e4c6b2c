"""Editing a host's settings: `kronicle setup`."""
