"""The instruction files that Qwen Code loads when a session starts."""

import os

from kronicle_shims.front.hosts import user_folder
from kronicle_shims.hosts.loading.folders import down_to, is_inside, project_root
from kronicle_shims.hosts.loading.host_settings import names
from kronicle_shims.hosts.loading.imports import with_imports
from kronicle_shims.hosts.loading.launch import Launch, each_alone, files_at, places_in


def launch(cwd: str) -> Launch:
    home, root = user_folder("qwen"), project_root(cwd)
    configs = (os.path.join(folder, "settings.json") for folder in (os.path.join(cwd, ".qwen"), home))
    named = (names(path, "context", "fileName") for path in configs)
    chosen = next(filter(None, named), ["QWEN.md", "AGENTS.md"])
    own = places_in([home], *chosen)
    places = places_in(down_to(cwd, os.path.dirname(root)), *chosen) + places_in(
        [root], ".qwen/QWEN.local.md"
    )
    own_rules, rules = places_in([home], "rules/**/*.md"), places_in([root], ".qwen/rules/**/*.md")
    return Launch(
        with_imports(files_at(own), 5, from_link=True) + files_at(own_rules),
        with_imports(files_at(places), 5, lambda path: is_inside(path, root), from_link=True)
        + files_at(rules),
        each_alone(own + own_rules + places + rules),
    )
