"""Which instruction files each host loads."""
