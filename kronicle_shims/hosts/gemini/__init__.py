"""Gemini CLI. Its sub-agents report the session's id, and nothing else."""
