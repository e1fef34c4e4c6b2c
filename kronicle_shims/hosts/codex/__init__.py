"""Codex. It has no read tool, and a sub-agent's shell has an id of its own."""
