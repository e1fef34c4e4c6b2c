"""Blocks, comparison, diffs and secrets: pure functions of text."""
