"""Telling the changes that an actor made in its tool call from everybody else's."""
