"""Agent hosts: what they load, what their hooks report, and setting them up."""
