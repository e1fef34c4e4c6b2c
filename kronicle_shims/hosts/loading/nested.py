"""The instruction files that a host loads, without saying so, on the way to a file that its agent opens."""

import os

from kronicle_shims import globs
from kronicle_shims.front.hosts import facts
from kronicle_shims.gate.instructions import applies_to, is_conditional
from kronicle_shims.hosts.loading.folders import down_to, is_inside, project_root


def loaded_on_the_way(host: str, cwd: str, opened: list[str]) -> list[str]:
    patterns = facts(host).get("loads_on_the_way")
    if not (patterns and opened):
        return []
    root, loaded = project_root(cwd), []
    for file in (os.path.realpath(path) for path in opened if is_inside(path, root)):
        relative = os.path.relpath(file, root).replace(os.sep, "/")
        for folder in down_to(os.path.dirname(file), root):
            for path in (path for name in patterns for path in globs.expand(folder, name)):
                # The root's other files were loaded at the start, or not at all.
                if applies_to(path, relative) if is_conditional(path) else folder != root:
                    loaded.append(path)
    return list(dict.fromkeys(loaded))
