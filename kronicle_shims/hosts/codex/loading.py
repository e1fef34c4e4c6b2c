"""The instruction files that Codex loads when a session starts."""

import math
import os
import re
from contextlib import suppress

from kronicle_shims import files
from kronicle_shims.front.hosts import user_folder
from kronicle_shims.front.payload import Envelope, parse_payload
from kronicle_shims.git import projects
from kronicle_shims.hosts.loading.folders import down_to, project_root
from kronicle_shims.hosts.loading.host_settings import names, setting
from kronicle_shims.hosts.loading.imports import read_text
from kronicle_shims.hosts.loading.launch import Launch, files_at, places_in
from kronicle_shims.text.decode import normalise

_BUDGET = 32 * 1024
_JOINT = "\n\n--- project-doc ---\n\n"  # Between the user's file and the project's.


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


def as_given(launch: Launch, event: Envelope) -> Launch:
    """Codex reads its files when a window opens, and tells a hook of the start only with the first prompt."""
    paths = [path for path in launch.user + launch.project if launch.cut.get(path) != 0]
    text = _in_transcript(event.payload.text("transcript_path"))
    if text is None:
        opened = _opened_at(event.session)
        return launch._replace(
            given={path: "" for path in paths if os.stat(path).st_mtime_ns // 10**6 > opened}
        )
    user, joint, project = text.partition(_JOINT)
    if not joint and (launch.project or not launch.user) and not _is_only(launch.user, text):
        user, project = "", text
    if project and not launch.project:  # It has been deleted since.
        launch = launch._replace(project=[os.path.join(project_root(event.cwd), "AGENTS.md")])
    loaded = [path for path in launch.project if launch.cut.get(path) != 0]
    return launch._replace(given=_differing(launch.user, user, launch) | _differing(loaded, project, launch))


def _in_transcript(path: str) -> str | None:
    """The text of all the files together, as the model was last given it."""
    for line in reversed(read_text(path).split("\n")):
        if '"agents_md"' in line:
            with suppress(ValueError):
                state = parse_payload(line).child("payload").child("state")
                if text := state.child("agents_md").text("text"):
                    return normalise(text)
    return None


def _opened_at(session: str) -> float:
    """A session's id is a UUID of version 7, which starts with the time in milliseconds."""
    found = re.fullmatch(r"([0-9a-f]{8})-([0-9a-f]{4})-7[0-9a-f-]{21}", session)
    return int(found[1] + found[2], 16) if found else math.inf


def _is_only(paths: list[str], text: str) -> bool:
    return bool(paths) and _as_loaded(paths[0]) == text.strip()


def _as_loaded(path: str) -> str:
    """Codex takes any file for UTF-8."""
    try:
        return normalise(files.read(path).decode(errors="replace")).strip()
    except OSError:
        return ""


def _differing(paths: list[str], text: str, launch: Launch) -> dict[str, str]:
    """Nothing marks where one file ends, so what the unchanged ones at either end leave is another's."""
    left, text = [path for path in paths if _as_loaded(path)] or paths[:1], text.strip()
    while len(left) > 1 and f"{text}\n".startswith(f"{_as_loaded(left[0])}\n"):
        text = text.removeprefix(_as_loaded(left.pop(0))).strip()
    while len(left) > 1 and f"\n{text}".endswith(f"\n{_as_loaded(left[-1])}"):
        text = text.removesuffix(_as_loaded(left.pop())).strip()
    now = _as_loaded(left[0]) if left else ""
    if not left or now == text or (left[0] in launch.cut and now.startswith(text.rstrip("\ufffd"))):
        return dict.fromkeys(left[1:], "")
    return {**dict.fromkeys(left, ""), left[0]: text and f"{text}\n"}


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
