"""The scripts that stand in front of real tools, and their installation."""
