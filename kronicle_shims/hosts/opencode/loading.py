"""The instruction files that OpenCode loads. Its plugin reports these again as they change, and any others."""

import os

from kronicle_shims.front.hosts import user_folder
from kronicle_shims.hosts.loading.folders import down_to, project_root
from kronicle_shims.hosts.loading.launch import Launch, files_at, places_in


def launch(cwd: str) -> Launch:
    own, names = places_in([user_folder("opencode")], "AGENTS.md"), ["AGENTS.md", "CONTEXT.md"]
    if not any(os.environ.get(f"OPENCODE_DISABLE_CLAUDE_CODE{part}") for part in ("", "_PROMPT")):
        own += places_in([os.path.expanduser("~/.claude")], "CLAUDE.md")
        names.insert(1, "CLAUDE.md")
    folders = down_to(cwd, project_root(cwd))
    families = (files_at(places_in(folders, name)) for name in names)
    # A new file is in the model's next request, so none is expected.
    return Launch(files_at(own)[:1], next(filter(None, families), []), [])
