"""GitHub Copilot CLI. It also runs the hooks in Claude's settings."""
