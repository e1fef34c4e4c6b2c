"""Finding the instruction files that a host loads. Each host's own rules are in its `loading.py`."""
