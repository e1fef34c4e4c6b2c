"""Rules, pending and policy, giving one decision."""
