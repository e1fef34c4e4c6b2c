"""The instruction files that Cursor loads when a session starts."""

from kronicle_shims.hosts.loading.folders import down_to, project_root
from kronicle_shims.hosts.loading.imports import with_imports
from kronicle_shims.hosts.loading.launch import Launch, each_alone, files_at, places_in


def launch(cwd: str) -> Launch:
    folders = down_to(cwd, project_root(cwd))
    plain, rules = places_in(folders, "AGENTS.md", "CLAUDE.md"), places_in(folders, ".cursor/rules/**/*.mdc")
    return Launch([], files_at(plain) + with_imports(files_at(rules), 1), each_alone(plain + rules))
