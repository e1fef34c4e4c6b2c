"""`kronicle setup`: what goes into each host's settings, and how it is merged and taken out."""
