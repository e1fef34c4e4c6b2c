"""The commands that every user needs."""
