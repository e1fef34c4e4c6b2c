"""`kronicle purge`: what is named, doing it in each store, and keeping every verdict as it was."""
