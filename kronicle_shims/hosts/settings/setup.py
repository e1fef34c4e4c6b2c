"""Sets hosts up, or undoes that. Every file is worked out first, and none is written unless all can be."""

import json
import os
import shutil
import stat
import sysconfig
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace

from kronicle_shims import files
from kronicle_shims.errors import KronicleError
from kronicle_shims.front import locations, settings
from kronicle_shims.front.hosts import HOSTS, facts, hooks_file, user_folder
from kronicle_shims.hosts.loading.folders import down_to, project_root
from kronicle_shims.hosts.loading.host_settings import setting
from kronicle_shims.hosts.loading.imports import read_text
from kronicle_shims.hosts.settings import spacing, team
from kronicle_shims.hosts.settings.parts import Part, SettingsFile
from kronicle_shims.hosts.settings.path import ensure_shims, has_shims, write_path_script
from kronicle_shims.hosts.settings.plan import SetupTarget, plan_for
from kronicle_shims.hosts.settings.proof import Proof, prove
from kronicle_shims.hosts.settings.registered import has_our_hook, has_team_hook, registered

_FILE_ITSELF = ""  # In a list of what was there before setup.
_OWN_FOLDERS = (
    *("kronicle-orient", "skills", "hooks", "rules", "policies", "plugins"),
    *(facts(host).get("config_folder", f".{host}") for host in HOSTS),
    *(facts(host)["project_folder"] for host in HOSTS),
)


@dataclass
class HostReport:
    host: str
    changed: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)
    proof: Proof | None = None


@dataclass
class SetupReport:
    hosts: list[HostReport]
    shim_dir: str
    shims_installed: bool
    policy: str = ""  # The team's policy file, if it was written or removed.
    steps: list[str] = field(default_factory=list)  # Those that concern no one host.


@dataclass
class _SettingsText:
    """`kept` names what was there before the first setup, and so outlives `--remove`."""

    before: str
    after: str
    kept: list[str]
    is_first_setup: bool = False
    is_set_up: bool = False


def found_hosts(cwd: str) -> list[str]:
    """Those that are installed, or that have settings here."""
    return [
        host
        for host in HOSTS
        if os.path.isdir(user_folder(host))
        or os.path.isdir(os.path.join(project_root(cwd), f".{host}"))
        or shutil.which(host)
        or shutil.which(f"{host}-agent")
        or registered(host, cwd)
    ]


def set_up(
    hosts: Sequence[str], project: str, *, for_team: bool, mcp: bool, remove: bool, dry_run: bool
) -> SetupReport:
    """`project` is a root folder, or "" for the user's own settings."""
    target = replace(_target(project), team=for_team)
    planned: dict[str, _SettingsText] = {}
    reports = [_plan_in_place(host, target, planned, mcp=mcp, remove=remove) for host in hosts]
    changed = {path: file for path, file in planned.items() if file.after != file.before}
    for path in changed:
        _check_writable(path)
        if for_team:
            team.refuse_own_settings(path, project)
    report = SetupReport(reports, target.shim_dir, not remove and not has_shims(target.shim_dir))
    if not dry_run:
        if not remove:
            ensure_shims(target.shim_dir)
            write_path_script(target.shim_dir, target.kronicle)
        _save_kept(planned)
        for path, file in changed.items():
            _write(path, file, 0o644 if for_team else 0o600)
    if for_team and remove:
        report.policy = team.remove_policy(project, list(hosts), dry_run=dry_run)
    elif for_team:
        report.policy, report.steps = team.add_policy(project, dry_run=dry_run)
        report.steps += team.ignored(project, [path for path, file in planned.items() if file.after])
        if not shutil.which("kronicle"):
            report.steps.append(f"Put {target.kronicle} on your PATH. The team's hooks look for it there.")
    if not (remove or dry_run):
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for host, proof in zip(reports, pool.map(lambda name: prove(name, target), hosts), strict=True):
                host.proof = proof
    return report


def _target(project: str) -> SetupTarget:
    shim_dir = locations.shim_dir()
    installed = settings.load(shim_dir)
    data_dir = installed.data_dir if installed else locations.data_dir()
    beside_python = shutil.which("kronicle", path=sysconfig.get_path("scripts"))
    return SetupTarget(shim_dir, data_dir, beside_python or shutil.which("kronicle") or "kronicle", project)


def _plan_in_place(
    host: str, target: SetupTarget, planned: dict[str, _SettingsText], *, mcp: bool, remove: bool
) -> HostReport:
    """A repository has one file for a host's hooks. A team's replace one user's there, and never the reverse."""
    path = hooks_file(host, target.project)
    text = read_text(path)
    if not target.project or not has_our_hook(text) or has_team_hook(text) == target.team:
        return _plan(host, target, planned, mcp=mcp, remove=remove)
    if remove:
        return HostReport(host)
    if not target.team:
        raise KronicleError(
            f"{path} has your team's hooks. Nothing was changed. Run setup without --project for hooks of your own."
        )
    undone = _plan(host, replace(target, team=False), planned, mcp=True, remove=True)
    report = _plan(host, target, planned, mcp=mcp, remove=False)
    report.changed = list(dict.fromkeys(undone.changed + report.changed))
    return report


def _plan(
    host: str, target: SetupTarget, planned: dict[str, _SettingsText], *, mcp: bool, remove: bool
) -> HostReport:
    plan = plan_for(host, target)
    report = HostReport(host, steps=[] if remove else plan.steps)
    every = plan.parts + plan.skipped + plan.mcp
    # Only the machine that made a team's files knows what was there before them.
    is_cloned = target.team and has_team_hook(read_text(hooks_file(host, target.project)))
    for part in reversed(every) if remove else plan.parts + (plan.mcp if mcp else []):
        path = os.path.realpath(part.path)
        try:
            if path not in planned:
                planned[path] = _open(
                    path, [other for other in every if other.path == part.path], is_cloned=is_cloned
                )
            report.steps += _edit(planned[path], part, remove=remove)
        except (ValueError, OSError) as error:
            cause = getattr(error, "strerror", None) or error
            raise KronicleError(
                f"cannot use {part.path}: {cause}. Nothing was changed. Mend the file, and run setup again."
            ) from None
        if planned[path].after != planned[path].before and part.path not in report.changed:
            report.changed.append(part.path)
    for path, file in planned.items():
        _keep_spacing(file, [part for part in every if os.path.realpath(part.path) == path], remove=remove)
    return report


def _keep_spacing(file: _SettingsText, parts: list[Part], *, remove: bool) -> None:
    if remove:
        file.after = spacing.restored(file.after, file.kept)
    elif parts and file.is_first_setup:
        undone = file.after
        for part in reversed(parts):
            undone = part.remove(undone, file.kept)
        file.kept += spacing.note(file.before, undone)


def _edit(file: _SettingsText, part: Part, *, remove: bool) -> list[str]:
    file.is_set_up = not remove
    if remove:
        file.after = part.remove(file.after, file.kept)
        return []
    file.after = part.add(file.after)
    conflicts = part.conflicts(file.after) if isinstance(part, SettingsFile) else []
    return [
        f"{part.path} has its own `{name}`, which was kept. Remove it to get kronicle's."
        for name in conflicts
    ]


def _open(path: str, parts: list[Part], *, is_cloned: bool) -> _SettingsText:
    if not os.path.exists(path):
        return _SettingsText("", "", [])
    if not os.path.isfile(path):
        raise ValueError("it is not a file")
    with open(path, "rb") as file:
        text = file.read().decode(errors="surrogateescape")
    remembered = _load_kept().get(path)
    if remembered is None and not (is_cloned or has_our_hook(text)):
        found = [
            name for part in parts if isinstance(part, SettingsFile) for name in part.already_there(text)
        ]
        return _SettingsText(text, text, [_FILE_ITSELF, *found], is_first_setup=True)
    return _SettingsText(text, text, remembered or [])


def _kept_file() -> str:
    return os.path.join(locations.config_dir(), "setup.json")


def _load_kept() -> dict[str, list[str]]:
    stored = setting(_kept_file())
    return (
        {path: kept for path, kept in stored.items() if isinstance(kept, list)}
        if isinstance(stored, dict)
        else {}
    )


def _save_kept(planned: dict[str, _SettingsText]) -> None:
    kept = {path: names for path, names in _load_kept().items() if path not in planned}
    kept |= {path: file.kept for path, file in planned.items() if file.is_set_up}
    if kept:
        files.make_folders(os.path.dirname(_kept_file()), 0o700)
        files.write_atomic(_kept_file(), json.dumps(kept, indent=1).encode())
    else:
        files.remove(_kept_file())


def _check_writable(path: str) -> None:
    existing = [place for place in down_to(path) if os.path.lexists(place)]
    folder = existing[-2] if existing[-1] == path else existing[-1]
    if not (os.path.isdir(folder) and os.access(folder, os.W_OK) and os.access(existing[-1], os.W_OK)):
        raise KronicleError(f"cannot write {path}. Nothing was changed. Mend its permissions.", code="io")


def _write(path: str, file: _SettingsText, new_mode: int) -> None:
    if file.after or _FILE_ITSELF in file.kept:
        files.make_folders(os.path.dirname(path))
        mode = stat.S_IMODE(os.stat(path).st_mode) if os.path.exists(path) else new_mode
        files.write_atomic(path, file.after.encode(errors="surrogateescape"), mode)
        return
    files.remove(path)
    folder = os.path.dirname(path)
    with suppress(OSError):  # Only empty folders can go.
        while os.path.basename(folder) in _OWN_FOLDERS:
            os.rmdir(folder)
            folder = os.path.dirname(folder)
