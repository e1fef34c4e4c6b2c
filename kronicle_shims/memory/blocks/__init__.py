"""What is known of one block: that it is in the chain, and whether it can still be relied on."""
