"""Whether each agent host is guarded in a folder, and when its hook last fired. Nothing here writes."""

import json
import os
import re
import shlex
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from kronicle_shims import times
from kronicle_shims.errors import KronicleError
from kronicle_shims.front import calls, identity
from kronicle_shims.front.hosts import HOSTS
from kronicle_shims.front.payload import Payload
from kronicle_shims.gate.context import Context
from kronicle_shims.gate.decide import Outcome
from kronicle_shims.hosts.loading.folders import project_root
from kronicle_shims.hosts.loading.imports import read_text
from kronicle_shims.hosts.settings import jsonc
from kronicle_shims.hosts.settings.hooks import commands_in, settings_of
from kronicle_shims.hosts.settings.outdated import outdated, switched_off
from kronicle_shims.hosts.settings.registered import Owner, has_our_hook, registered
from kronicle_shims.hosts.settings.setup import found_hosts

_WHOSE = {Owner.USER: "the user's", Owner.PROJECT: "this project's", Owner.TEAM: "the team's"}


@dataclass(frozen=True)
class HostState:
    """`hooks` says whose it has, `found` whether it is on this machine, and `advice` what is left to do."""

    host: str
    guarded: bool
    hooks: list[Owner]
    fired: int
    found: bool
    advice: str

    def describe(self) -> str:
        if not (self.found or self.hooks or self.fired):
            return "not guarded, and not found on this machine."
        whose = " and ".join(_WHOSE[owner] for owner in self.hooks)
        state = f"guarded by {whose} hooks" if self.guarded else "NOT guarded"
        fired = f"a hook last fired {times.ago(self.fired)}" if self.fired else "no hook has fired yet"
        return f"{state}; {fired}. {self.advice}".rstrip()

    def as_json(self) -> dict[str, object]:
        fired = times.iso(self.fired) if self.fired else None
        named = {name: getattr(self, name) for name in ("host", "guarded", "hooks", "found", "advice")}
        return {**named, "last_fired": fired}


def states(context: Context) -> list[HostState]:
    cwd, found, mode = context.cwd, found_hosts(context.cwd), ""
    with suppress(KronicleError):
        mode = context.settings.mode
    try:
        return [
            _state(host, cwd, calls.last_fired(context.data_dir, host), host in found, mode) for host in HOSTS
        ]
    except KronicleError:  # A broken config is a finding of its own.
        return []


def is_bystander(hosts: Sequence[HostState]) -> bool:
    """This is a person's own shell, and the agents are guarded without it."""
    return any(host.guarded for host in hosts) and not identity.hosts_in(os.environ)


def _state(host: str, cwd: str, fired: int, is_found: bool, mode: str) -> HostState:
    paths = registered(host, cwd)
    owners, faults = list(paths), {owner: _fault(host, owner, path) for owner, path in paths.items()}
    working = [owner for owner in owners if not faults[owner]]
    if not working:
        advice = next(iter(faults.values()), f"Run `kronicle setup {host}`.")
        return HostState(host, False, owners, fired, is_found, advice)
    if causes := switched_off(host, project_root(cwd)):
        return HostState(host, False, owners, fired, is_found, f"{causes[0]} Remove that setting.")
    gaps = outdated(host, cwd)
    advice = f"They are outdated. {gaps[1]}" if gaps else "" if fired else settings_of(host).no_hook_fired
    if mode == Outcome.WARN:
        advice = f"The install is in warn mode, so only a freeze stops a command. {advice}".rstrip()
    return HostState(host, True, working, fired, is_found, advice)


def _fault(host: str, owner: Owner, path: str) -> str:
    """What keeps the hooks in this file from recording a session's start, and the fix. Empty if nothing does."""
    again = f"Run `kronicle setup {host}{'' if owner == Owner.USER else f' --{owner}'}`."
    try:
        words = _start_command(host, path)
    except ValueError:
        return f"{path} does not parse. Mend it."
    if not words:
        return f"{path} has no hook for a session's start. {again}"
    if owner == Owner.TEAM:
        return "" if shutil.which("kronicle") else "The team's hooks need `kronicle` on PATH."
    # The command has the words PYTHON -I -S LAUNCHER.
    named = (words[at + step] for at, word in enumerate(words[:-2]) if word == "-I" for step in (-1, 2))
    is_there = all(os.path.exists(os.path.expandvars(os.path.expanduser(name))) for name in named)
    return "" if is_there else f"Its hooks cannot start kronicle. {again}"


def _start_command(host: str, path: str) -> list[str]:
    settings, text = settings_of(host), read_text(path)
    if settings.is_plugin:
        return [word for listed in re.findall(r"command: (\[.*\])", text) for word in json.loads(listed)]
    items = Payload(jsonc.loads(text)).child("hooks").items(settings.hooks[0].event)
    line = next((line for item in items for line in commands_in(item) if has_our_hook(line)), "")
    return shlex.split(
        line.replace("''", "'\\''") if "Test-Path" in line else line
    )  # PowerShell doubles a quote.
