"""The instruction files that Gemini CLI loads when a session starts."""

import os

from kronicle_shims.front.hosts import user_folder
from kronicle_shims.hosts.loading.folders import down_to, is_inside, project_root
from kronicle_shims.hosts.loading.host_settings import names
from kronicle_shims.hosts.loading.imports import with_imports
from kronicle_shims.hosts.loading.launch import Launch, each_alone, files_at, places_in


def launch(cwd: str) -> Launch:
    home = user_folder("gemini")
    configs = (os.path.join(folder, "settings.json") for folder in (os.path.join(cwd, ".gemini"), home))
    chosen = [*next(filter(None, (names(path, "context", "fileName") for path in configs)), []), "GEMINI.md"]
    own = places_in([home], *chosen)
    places = places_in(down_to(cwd, project_root(cwd)), *chosen)
    project = with_imports(
        files_at(places), 5, lambda path: is_inside(path, project_root(cwd)), from_link=True
    )
    return Launch(with_imports(files_at(own), 5, from_link=True), project, each_alone(own + places))
