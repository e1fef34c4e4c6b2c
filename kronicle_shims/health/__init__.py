"""What `doctor` and `shim status` find out. Nothing here writes."""
