"""Claude Code. CLAUDECODE is none of its markers, because people's IDE terminals have it."""
