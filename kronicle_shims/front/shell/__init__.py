"""Reading a shell line without running it."""
