"""The instruction files that Copilot CLI loads when a session starts."""

import os

from kronicle_shims.front.hosts import facts, user_folder
from kronicle_shims.hosts.loading.folders import down_to, is_inside, project_root
from kronicle_shims.hosts.loading.imports import with_imports
from kronicle_shims.hosts.loading.launch import Launch, each_alone, files_at, places_in

_IMPORTING = (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md")


def launch(cwd: str) -> Launch:
    root = project_root(cwd)
    extra = [name.strip() for name in os.environ.get("COPILOT_CUSTOM_INSTRUCTIONS_DIRS", "").split(",")]
    folders = down_to(cwd, root) + [os.path.join(cwd, name) for name in extra if name]
    own = places_in([user_folder("copilot")], "copilot-instructions.md", "instructions/**/*.instructions.md")
    importing = places_in(folders, *_IMPORTING)
    plain = places_in(
        folders, *(name for name in facts("copilot")["loads_on_the_way"] if name not in _IMPORTING)
    )
    project = with_imports(files_at(importing), 5, lambda path: is_inside(path, root)) + files_at(plain)
    return Launch(files_at(own), project, each_alone(own + importing + plain))
