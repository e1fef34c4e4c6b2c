"""What only an operator does: acks, freezes, thaws and approvals."""
