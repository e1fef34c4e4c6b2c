"""The instruction files that Codex loads when a session starts."""

import os

from kronicle_shims.front.hosts import user_folder
from kronicle_shims.git import projects
from kronicle_shims.hosts.loading.folders import down_to, project_root
from kronicle_shims.hosts.loading.host_settings import names, setting
from kronicle_shims.hosts.loading.imports import read_text
from kronicle_shims.hosts.loading.launch import Launch, files_at, places_in

_BUDGET = 32 * 1024


def launch(cwd: str) -> Launch:
    home = user_folder("codex")
    folders = down_to(cwd, project_root(cwd))
    configs = _configs(home, folders)

    def config_with(key: str) -> tuple[str, str]:
        return next((path for path in configs if setting(path, key) is not None), ""), key

    usual = ["AGENTS.override.md", "AGENTS.md"]
    choices = usual + names(*config_with("project_doc_fallback_filenames"))
    own = places_in([home], *usual)
    groups = [places_in([folder], *choices) for folder in folders]
    user = [path for path in files_at(own) if read_text(path).strip()][:1]
    # In a project even an empty file hides those after it.
    project = [path for group in groups for path in files_at(group)[:1]]
    cut = {path: 0 for group in groups for path in files_at(group)[1:]}
    budget = setting(*config_with("project_doc_max_bytes"))
    left = budget if isinstance(budget, int) else _BUDGET
    for path in project:
        data = read_text(path).encode()
        if len(data) > left:
            cut[path] = data[: max(left, 0)].count(b"\n")
        left -= len(data)
    return Launch(user, project, [own, *groups], cut=cut)


def _configs(home: str, folders: list[str]) -> list[str]:
    """The one that wins comes first. A folder's own counts only if the user trusts it."""
    own, project = os.path.join(home, "config.toml"), projects.containing(folders[0])
    main_checkout = os.path.dirname(project.git_dir) if project else folders[0]

    def is_trusted(folder: str) -> bool:
        levels = (setting(own, "projects", key, "trust_level") for key in (folder, folders[0], main_checkout))
        return next(filter(None, levels), None) == "trusted"

    local = [
        os.path.join(folder, ".codex", "config.toml") for folder in reversed(folders) if is_trusted(folder)
    ]
    return [*local, own, "/etc/codex/config.toml"]
