"""Install and uninstall. Install works out every file first, and writes none unless it can write all."""

import os
import shutil
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace

from kronicle_shims.errors import KronicleError, Refused
from kronicle_shims.files import make_folders, remove, write_atomic
from kronicle_shims.front import locations
from kronicle_shims.front import settings as settings_file
from kronicle_shims.front.settings import Settings
from kronicle_shims.shims import cmd, githook, hookplace, launcher, layout, powershell, relocate, sh
from kronicle_shims.shims import tools as shimmed
from kronicle_shims.shims.fastpath import fast_path
from kronicle_shims.shims.options import InstallRequest, apply
from kronicle_shims.shims.spec import Shim
from kronicle_shims.shims.template import fill
from kronicle_shims.store import creation

_DIALECTS: dict[str, Callable[[Shim], bytes]] = {"": sh.render, ".cmd": cmd.render, ".ps1": powershell.render}


@dataclass(frozen=True)
class Installed:
    shim_dir: str
    python: str
    launcher: str
    data_dir: str
    tools: list[str]
    removed: list[str]
    git_hooks: list[str]
    mode: str
    notes: list[str]


@dataclass(frozen=True)
class Uninstalled:
    shim_dir: str
    tools: list[str]
    notes: list[str]


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """Locks the home folder, since a lock file would be a write before the install has decided to write."""
    with ExitStack() as held:
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):  # There is no home, or its file system has no locks.
                home = os.open(os.path.expanduser("~"), os.O_RDONLY)
                held.callback(os.close, home)
                fcntl.flock(home, fcntl.LOCK_EX)
        yield


@_one_at_a_time()
def install(request: InstallRequest) -> Installed:
    source = locations.shim_dir(request.shim_dir)
    shim_dir = relocate.place_for(source) if request.move else source
    if os.pathsep in shim_dir:
        raise KronicleError(
            f"{shim_dir} cannot go on PATH, as it has `{os.pathsep}` in it. Give another --dir."
        )
    settings = _settings(source, request)
    tools, notes = _with_room(shim_dir, shimmed.wanted(source, settings), settings)
    removed = [tool for tool in layout.shimmed_tools(source) if tool not in tools]
    git = _git_shim(shim_dir, settings, sys.executable)
    scripts = _render(git, tools, settings)
    former = layout.written_for(source)
    wanted, unwanted = _hook_folders([shim_dir, former], settings, request)
    hooks = [githook.plan(folder, git) for folder in wanted]
    config = _config_changes(request, shim_dir, settings)
    config_files = [locations.config_file()] if config else []
    _check_writable([git.launcher, *scripts, *githook.targets(hooks), *config_files])

    creation.create(settings.data_dir)
    if request.move:
        relocate.move(source, shim_dir)
    notes += [note for folder in unwanted for note in githook.remove(folder, former)]
    remembered = [path for path in settings.git_hooks if os.path.dirname(path) not in unwanted]
    settings.git_hooks = list(dict.fromkeys([*remembered, *(os.path.join(f, githook.NAME) for f in wanted)]))
    _write_support(shim_dir, settings)
    _write_markers(git, tools)
    for path, script in scripts.items():
        write_atomic(path, script, 0o755)
    _prune(shim_dir, tools, scripts)
    notes += [note for hook in hooks for note in githook.write(hook)]
    notes += relocate.link(shim_dir)
    with suppress(OSError):  # While this folder exists, a config that appears in the store's is not read.
        make_folders(locations.config_dir(), 0o700)
    locations.update_config(**config)
    if former != shim_dir:
        notes.append(
            "The shims have moved. Run `kronicle setup` again if you use it, so that its hooks follow."
        )
    paths = [hook.path for hook in hooks]
    return Installed(
        shim_dir, git.python, git.launcher, git.data_dir, tools, removed, paths, settings.mode, notes
    )


@_one_at_a_time()
def refresh(shim_dir: str) -> None:
    """Adds the shims of tools that have appeared, and rewrites those of another release. It removes nothing.

    The store, the settings and the pre-push hooks stay as they are, and so does another kronicle's install.
    """
    settings, present = settings_file.load(shim_dir), layout.shimmed_tools(shim_dir)
    if not (settings and os.path.isdir(layout.markers(shim_dir)) and launcher.starts_this_package(shim_dir)):
        return
    pythons = (layout.python_of(shim_dir, tool) for tool in present)
    git = _git_shim(shim_dir, settings, next(filter(os.path.isfile, pythons), sys.executable))
    listed = dict.fromkeys([*present, *shimmed.wanted(shim_dir, settings)])
    tools = [tool for tool in listed if not _in_the_way(shim_dir, tool, settings)]
    _write_markers(git, [tool for tool in tools if tool not in present])
    for path, script in _render(git, tools, settings).items():
        if layout.text_of(path) != os.fsdecode(script):
            _write_restore_script(shim_dir)
            write_atomic(path, script, 0o755)


@_one_at_a_time()
def uninstall(given_dir: str | None, cwd: str) -> Uninstalled:
    """The store, the settings and the launcher stay: agent hosts' hooks and the next install use them."""
    shim_dir = locations.shim_dir(given_dir)
    settings, notes = None, []
    try:
        settings = settings_file.load(shim_dir)
    except KronicleError:
        notes.append("The settings are damaged. Run this again in each other repository that has the hook.")
    folders = [os.path.dirname(path) for path in (settings.git_hooks if settings else [])]
    folders += githook.here(shim_dir, cwd)
    notes += [note for folder in dict.fromkeys(folders) for note in githook.remove(folder, shim_dir)]
    tools = layout.shimmed_tools(shim_dir)
    _prune(shim_dir, (), ())
    with suppress(FileNotFoundError, NotADirectoryError):
        shutil.rmtree(layout.markers(shim_dir))
    if settings:
        settings.git_hooks = []
        settings_file.save(shim_dir, settings)
    return Uninstalled(shim_dir, tools, notes)


def _settings(shim_dir: str, request: InstallRequest) -> Settings:
    settings = settings_file.load(shim_dir)
    if settings is None:
        settings = Settings()
        settings.windows = sys.platform == "win32"
        settings.store = locations.read_config().get("store", "")
    apply(request, settings)
    settings.git_hooks = [locations.moved(path, settings.user_folders) for path in settings.git_hooks]
    settings.kronicle = _own_command()
    settings.user_folders = locations.user_folders()
    return settings


def _git_shim(shim_dir: str, settings: Settings, python: str) -> Shim:
    return Shim(
        tool="git",
        fast_path=fast_path("git"),
        shim_dir=shim_dir,
        python=python,
        launcher=layout.launcher(shim_dir),
        data_dir=settings.data_dir,
        deny_on_error=settings.on_error == "deny",
    )


def _with_room(shim_dir: str, wanted: list[str], settings: Settings) -> tuple[list[str], list[str]]:
    """The tools whose shims would replace no file, and a note for each of the others."""
    tools, notes = [], []
    for tool in wanted:
        if not (path := _in_the_way(shim_dir, tool, settings)):
            tools.append(tool)
        elif tool in (*shimmed.ESSENTIAL, *shimmed.named(settings)):
            raise Refused(
                f"{path} is not one of kronicle's shims, so nothing was installed. "
                f"Give another --dir, or leave {tool} out with --drop."
            )
        else:
            notes.append(f"{tool} has no shim, since {path} is not one of kronicle's.")
    return tools, notes


def _in_the_way(shim_dir: str, tool: str, settings: Settings) -> str:
    paths = (os.path.join(shim_dir, tool + ending) for ending in _endings(settings))
    return next((path for path in paths if os.path.lexists(path) and not layout.is_ours(path)), "")


def _endings(settings: Settings) -> list[str]:
    return list(_DIALECTS) if settings.windows else [""]


def _own_command() -> str:
    folders = [sysconfig.get_path("scripts"), os.path.dirname(sys.argv[0]), *os.get_exec_path()]
    found = shutil.which("kronicle", path=os.pathsep.join(filter(None, folders)))
    return os.path.abspath(found) if found else ""


def _render(git: Shim, tools: list[str], settings: Settings) -> dict[str, bytes]:
    scripts = {}
    for tool in tools:
        shim = replace(git, tool=tool, fast_path=fast_path(tool, settings.world))
        for ending in _endings(settings):
            scripts[os.path.join(git.shim_dir, tool + ending)] = _DIALECTS[ending](shim)
    return scripts


def _hook_folders(
    shim_dirs: list[str], settings: Settings, request: InstallRequest
) -> tuple[list[str], list[str]]:
    """The folders whose hook is to be written, and those whose hook is to be taken out."""
    known = [os.path.dirname(path) for path in settings.git_hooks]
    ours = [f for f in known if any(githook.belongs_to(githook.slot(f), place) for place in shim_dirs)]
    if request.git_hook is None:
        here = [folder for place in set(shim_dirs) for folder in githook.here(place, request.cwd)]
        return list(dict.fromkeys(ours + here)), []
    place = hookplace.require(os.path.abspath(request.cwd))
    others = [folder for folder in ours if folder != place.folder]
    if not request.git_hook:
        return others, [place.folder]
    if place.shared and not request.shared_hooks and place.folder not in known:
        raise Refused(
            f"git looks for hooks in {place.folder}, which {place.shared}. Nothing was installed. "
            "Add --shared-hooks to put the hook there all the same."
        )
    abandoned = [
        folder for folder in known if folder != place.folder and hookplace.successor(folder) == place
    ]
    return [*(folder for folder in others if folder not in abandoned), place.folder], abandoned


def _config_changes(request: InstallRequest, shim_dir: str, settings: Settings) -> dict[str, str | None]:
    """The config notes what was asked for, and a place that only XDG_DATA_HOME would lead to."""
    config = locations.read_config()
    plain = locations.data_folders()[-1]
    values: dict[str, str | None] = {}
    if (
        request.shim_dir
        or "shim_dir" in config
        or relocate.place_for(shim_dir) != locations.shims_apart(plain)
    ):
        values["shim_dir"] = shim_dir
    if request.data_dir:
        values["data_dir"] = settings.data_dir
    elif "data_dir" in config and locations.own_data_dir() != locations.data_dir(config["data_dir"]):
        values["data_dir"] = locations.own_data_dir()  # It has moved.
    if request.store is not None:
        values["store"] = settings.store or None
    return {key: value for key, value in values.items() if value != config.get(key)}


def _check_writable(paths: Iterable[str]) -> None:
    for path in paths:
        folder = os.path.dirname(path)
        while not os.path.lexists(folder) and folder != os.path.dirname(folder):
            folder = os.path.dirname(folder)
        if not (os.path.isdir(folder) and os.access(folder, os.W_OK | os.X_OK)):
            raise KronicleError(
                f"{folder} is not a folder that you can write to, so nothing was installed. "
                "Mend its permissions, or choose another.",
                code="io",
            )


def _write_support(shim_dir: str, settings: Settings) -> None:
    make_folders(layout.markers(shim_dir))
    settings_file.save(shim_dir, settings)
    write_atomic(layout.launcher(shim_dir), launcher.render(shim_dir), 0o644)
    _write_restore_script(shim_dir)


def _write_restore_script(shim_dir: str) -> None:
    write_atomic(layout.restore_script(shim_dir), fill("restore.bash", {}).encode(), 0o644)


def _write_markers(git: Shim, tools: list[str]) -> None:
    for tool in tools:
        marker = layout.marker(git.python, shimmed.real(git.shim_dir, tool))
        write_atomic(os.path.join(layout.markers(git.shim_dir), tool), marker, 0o644, sync=False)


def _prune(shim_dir: str, tools: Iterable[str], scripts: Iterable[str]) -> None:
    for tool in layout.shimmed_tools(shim_dir):
        for path in (os.path.join(shim_dir, tool + ending) for ending in _DIALECTS):
            if path not in scripts and layout.is_ours(path):
                remove(path)
        if tool not in tools:
            remove(os.path.join(layout.markers(shim_dir), tool))
