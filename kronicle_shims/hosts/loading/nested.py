"""The instruction files that a host loads, without saying so, on the way to a file that its agent opens."""

from __future__ import annotations

import os

from kronicle_shims import globs
from kronicle_shims.gate.instructions import applies_to, is_conditional
from kronicle_shims.hosts.loading.folders import down_to, is_inside, project_root

COPILOT_IMPORTING = (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md")
COPILOT_PLAIN = ("GEMINI.md", ".github/instructions/**/*.instructions.md", ".claude/rules/**/*.md")
_PATTERNS = {"cursor": ("AGENTS.md",), "copilot": COPILOT_IMPORTING + COPILOT_PLAIN}


def loaded_on_the_way(host: str, cwd: str, opened: list[str]) -> list[str]:
    if host not in _PATTERNS:
        return []
    root, loaded = project_root(cwd), []
    for file in (os.path.realpath(path) for path in opened if is_inside(path, root)):
        relative = os.path.relpath(file, root).replace(os.sep, "/")
        for folder in down_to(os.path.dirname(file), root):
            for path in (path for name in _PATTERNS[host] for path in globs.expand(folder, name)):
                # The root's other files were loaded at the start, or not at all.
                if applies_to(path, relative) if is_conditional(path) else folder != root:
                    loaded.append(path)
    return list(dict.fromkeys(loaded))
