"""The HTML page for an incident or a review."""
