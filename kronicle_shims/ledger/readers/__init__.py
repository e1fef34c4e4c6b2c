"""Who read what: the reads and the actors, and recording them."""
