"""What is installed, whether it works from here, and how to mend it. Nothing here writes."""

import os
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass

from kronicle_shims.errors import KronicleError
from kronicle_shims.front import locations
from kronicle_shims.front.settings import Settings, load
from kronicle_shims.health.finding import Finding, Severity
from kronicle_shims.shims import env, githook, hookplace, launcher, layout, sh
from kronicle_shims.shims import tools as listed
from kronicle_shims.shims.lookup import find_real, on_path


@dataclass(frozen=True)
class ShimmedTool:
    tool: str
    shim: str
    real: str | None
    active: bool
    winner: str | None


@dataclass(frozen=True)
class GitHook:
    path: str
    active: bool
    detail: str


@dataclass(frozen=True)
class Inspection:
    installed: bool
    tools: list[ShimmedTool]
    git_hooks: list[GitHook]
    problems: list[Finding]
    note: Finding | None = None


def inspect(shim_dir: str, cwd: str, *, is_bystander: bool = False) -> Inspection:
    """A bystander's PATH need not have the shims that its agents get."""
    if not os.path.isdir(layout.markers(shim_dir)):
        # Having none is a choice. Having some that do not guard is a failure.
        nothing = Finding.fixed_by(
            "shims", f"No shims are installed in {shim_dir}.", _install(shim_dir), Severity.WARN
        )
        return Inspection(False, [], [], [nothing])
    settings, problems = _settings(shim_dir)
    tools = [_tool(shim_dir, name, cwd) for name in layout.shimmed_tools(shim_dir)]
    problems += _broken_files(shim_dir, tools)
    is_on_path = os.path.realpath(shim_dir) in map(os.path.realpath, os.get_exec_path())
    note = None
    if is_bystander and tools and not (is_on_path or _unless_default(shim_dir)):
        message = "The shims are not on this shell's PATH, so what you type here is not checked."
        note = Finding("shims", Severity.NOTE, message, f"To guard this shell too, run `{env.activation()}`.")
    else:
        problems += _passed_over(shim_dir, tools)
    problems += _changed_tools(shim_dir, tools, settings, cwd)
    problems += _other_store(shim_dir, settings)
    place = hookplace.find(cwd)
    hooks = [_hook(shim_dir, folder, place) for folder in _hook_folders(shim_dir, settings, cwd)]
    problems += [problem for _, problem in hooks if problem]
    if sys.platform == "win32":
        problems += _windows_gaps(shim_dir, settings, cwd)
    return Inspection(True, tools, [hook for hook, _ in hooks], problems, note)


def _problem(message: str, command: str) -> Finding:
    return Finding.fixed_by("shims", message, command)


def _unless_default(shim_dir: str) -> str | None:
    return None if shim_dir == locations.shim_dir() else shim_dir


def _install(shim_dir: str, *flags: str) -> str:
    where = ["--dir", sh.quote_path(shim_dir)] if _unless_default(shim_dir) else []
    return " ".join(["kronicle shim install", *where, *flags])


def _settings(shim_dir: str) -> tuple[Settings, list[Finding]]:
    path = locations.settings_file(shim_dir)
    try:
        if settings := load(shim_dir):
            return settings, []
        problem = _problem(f"{path} is gone, so commands are NOT checked.", _install(shim_dir))
    except KronicleError:
        fix = f"rm {sh.quote_path(path)}; {_install(shim_dir)}"
        problem = _problem(f"{path} is damaged, so commands are NOT checked.", fix)
    return Settings(), [problem]


def _tool(shim_dir: str, name: str, cwd: str) -> ShimmedTool:
    shim = os.path.join(shim_dir, name + (".cmd" if sys.platform == "win32" else ""))
    winner = next(iter(on_path(name, cwd)), None)
    active = winner is not None and layout.is_ours(shim) and os.path.samefile(winner, shim)
    return ShimmedTool(name, shim, find_real(name, cwd), active, winner)


def _is_runnable(path: str) -> bool:
    return layout.is_ours(path) and os.access(path, os.X_OK)


def _broken_files(shim_dir: str, tools: list[ShimmedTool]) -> Iterator[Finding]:
    reinstall = _install(shim_dir)
    for tool in tools:
        script = os.path.join(shim_dir, tool.tool)
        shell = next(iter(layout.text_of(script).split()), "").removeprefix("#!")
        if os.path.lexists(script) and not layout.is_ours(script):
            aside = f"mv {sh.quote_path(script)} {sh.quote_path(script + '.other')}; {reinstall}"
            yield _problem(f"{tool.tool} is unguarded: something has overwritten {script}.", aside)
        elif not _is_runnable(script):
            yield _problem(f"{tool.tool} is unguarded: {script} is gone, or not executable.", reinstall)
        elif sys.platform != "win32" and not os.path.exists(shell):
            yield _problem(f"{script} cannot run: its shell, {shell}, is gone.", reinstall)
        elif not sh.starts_launcher(script, shim_dir):
            yield _problem(f"{script} was written for another folder, and depends on it.", reinstall)
    for python in {layout.python_of(shim_dir, tool.tool) for tool in tools}:
        if not os.path.exists(python):
            yield _problem(f"Commands are NOT checked: the shims' Python, {python}, is gone.", reinstall)
        elif not launcher.starts(python, shim_dir):
            launch = layout.launcher(shim_dir)
            yield _problem(f"Commands are NOT checked: {launch} cannot start kronicle.", reinstall)


def _passed_over(shim_dir: str, tools: list[ShimmedTool]) -> Iterator[Finding]:
    for tool in tools:
        if not tool.active and _is_runnable(tool.shim):
            cause = f"{tool.winner} wins on this PATH" if tool.winner else "the shims are not on this PATH"
            yield _problem(f"{tool.tool} is unguarded: {cause}.", env.activation(_unless_default(shim_dir)))


def _changed_tools(
    shim_dir: str, tools: list[ShimmedTool], settings: Settings, cwd: str
) -> Iterator[Finding]:
    named = listed.named(settings)
    for tool in tools:
        if not (tool.real or layout.last_seen(shim_dir, tool.tool) or tool.tool in named):
            yield _problem(f"{tool.tool} is gone, but its shim makes it look installed.", _install(shim_dir))
    shimmed = [tool.tool for tool in tools]
    for name in listed.wanted(shim_dir, settings):
        has_room = not os.path.lexists(os.path.join(shim_dir, name))
        if name not in shimmed and has_room and (real := find_real(name, cwd)):
            yield _problem(f"{name} is unguarded: {real} has appeared since the install.", _install(shim_dir))


def _other_store(shim_dir: str, settings: Settings) -> Iterator[Finding]:
    """The config can name another store than the one that the shims remember."""
    checked, read_into = locations.data_dir(None, settings.data_dir), locations.data_dir()
    if not _unless_default(shim_dir) and os.path.realpath(checked) != os.path.realpath(read_into):
        message = f"Commands are NOT guarded: reads go to {read_into}, but the shims check {checked}."
        yield _problem(message, _install(shim_dir, "--data-dir", sh.quote_path(read_into)))


def _hook_folders(shim_dir: str, settings: Settings, cwd: str) -> list[str]:
    """Without those of repositories that are gone."""
    known = [os.path.dirname(path) for path in settings.git_hooks]
    folders = dict.fromkeys(known + githook.here(shim_dir, cwd))
    return [folder for folder in folders if os.path.isdir(os.path.dirname(folder))]


def _hook(shim_dir: str, folder: str, here: hookplace.HookPlace | None) -> tuple[GitHook, Finding | None]:
    path = githook.slot(folder)
    is_here = here is not None and here.folder == folder
    moved = None if is_here else hookplace.successor(folder)
    if moved:
        fault = f"git no longer runs it, and looks in {moved.folder}"
    elif not os.path.lexists(path):
        fault = "it is gone"
    elif not layout.is_ours(path):
        fault = "another program has overwritten it"
    elif not all(os.access(hook, os.X_OK) for hook in (path, os.path.join(folder, githook.NAME))):
        fault = "git skips it, as it is not executable"
    else:
        detail = "runs" if githook.belongs_to(path, shim_dir) else "runs, for another install"
        return GitHook(path, True, f"{detail}, but not here" if here and not is_here else detail), None
    flags = ["--git-hook", "--shared-hooks"] if moved and moved.shared else ["--git-hook"]
    repository = hookplace.repository_of(folder)
    go = f"cd {sh.quote_path(repository)} && " if hookplace.find(repository) else ""
    problem = _problem(f"The hook {path} checks no push: {fault}.", go + _install(shim_dir, *flags))
    return GitHook(path, False, fault), problem


def _windows_gaps(shim_dir: str, settings: Settings, cwd: str) -> Iterator[Finding]:
    if not settings.windows:
        yield _problem("cmd and PowerShell skip the sh shims.", _install(shim_dir, "--windows"))
    if hookplace.find(cwd) and not githook.here(shim_dir, cwd):
        skipped = "A program that starts git without a shell skips the shims, and no hook checks its pushes."
        yield _problem(skipped, _install(shim_dir, "--git-hook"))
    if (policy := _execution_policy()) in ("Restricted", "AllSigned"):
        fix = "Set-ExecutionPolicy -Scope CurrentUser RemoteSigned"
        yield _problem(f"PowerShell will not run the .ps1 shims: its execution policy is {policy}.", fix)


def _execution_policy() -> str:
    ask = ["powershell", "-NoProfile", "-NonInteractive", "-Command", "Get-ExecutionPolicy"]
    try:
        answer = subprocess.run(ask, stdin=subprocess.DEVNULL, capture_output=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return answer.stdout.decode(errors="replace").strip()
