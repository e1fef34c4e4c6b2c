"""The commands for notes and facts."""
