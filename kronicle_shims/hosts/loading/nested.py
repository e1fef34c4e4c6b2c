"""The instruction files that a host loads, without saying so, on the way to a file that its agent opens."""

from __future__ import annotations

import os

from kronicle_shims.gate import globs
from kronicle_shims.gate.conditional import is_conditional
from kronicle_shims.hosts.loading.folders import down_to, is_inside, project_root

COPILOT_IMPORTING = (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md")
COPILOT_PLAIN = ("GEMINI.md", ".github/instructions/**/*.instructions.md", ".claude/rules/**/*.md")
_PATTERNS = {"cursor": ("AGENTS.md",), "copilot": COPILOT_IMPORTING + COPILOT_PLAIN}


def loaded_on_the_way(host: str, cwd: str, opened: list[str]) -> list[str]:
    if host not in _PATTERNS:
        return []
    root = project_root(cwd)
    deepest = (os.path.dirname(path) for path in opened if is_inside(path, root))
    folders = dict.fromkeys(folder for each in deepest for folder in down_to(each, root)[1:])
    found = (path for folder in folders for name in _PATTERNS[host] for path in globs.expand(folder, name))
    return [path for path in found if not is_conditional(path)]
