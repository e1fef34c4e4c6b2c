"""The only lean code: what answers "clear" or "don't know" before the ordinary program is imported."""
