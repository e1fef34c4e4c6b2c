"""The commands that track documents and look back on them."""
