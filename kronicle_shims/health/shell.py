"""For `kronicle doctor`: how well this very shell is guarded. Nothing here writes."""

import os
import shutil

from kronicle_shims import times
from kronicle_shims.front import calls, identity, locations
from kronicle_shims.front.hosts import HOSTS
from kronicle_shims.front.identity import Caller
from kronicle_shims.gate import readers
from kronicle_shims.gate.context import Context
from kronicle_shims.health.finding import Finding, Severity
from kronicle_shims.hosts.loading.folders import project_root
from kronicle_shims.hosts.settings.hooks import settings_of
from kronicle_shims.hosts.settings.outdated import hook_files, outdated, switched_off
from kronicle_shims.shims import env, githook, hookplace, layout
from kronicle_shims.store.workspace import Workspace


def findings(workspace: Workspace, context: Context, *, is_bystander: bool = False) -> list[Finding]:
    shim_dir, caller, cwd = locations.shim_dir(), context.caller(), context.cwd
    host = _host(caller)
    own = [_actor(caller), _reads(workspace, caller), _shim_layer(shim_dir, host)]
    pre_push = _pre_push_layer(shim_dir, cwd, host)
    if is_bystander:
        own = [_note(each) if each.status == Severity.WARN else each for each in own]
        if pre_push.status == Severity.WARN:  # Setup leaves that layer to the user.
            pre_push = Finding(pre_push.check, Severity.NOTE, pre_push.message, pre_push.fix)
    return [
        *own,
        pre_push,
        _hook_layer(workspace, caller, host, cwd),
        *(found for name in HOSTS if hook_files(name, cwd) for found in _registered_hooks(name, cwd)),
    ]


def _note(warning: Finding) -> Finding:
    return Finding(warning.check, Severity.NOTE, f"{warning.message} That concerns only what you type here.")


def _registered_hooks(host: str, cwd: str) -> list[Finding]:
    found = [
        Finding(
            "hooks-switched-off", Severity.WARN, f"{cause} No read in {host} counts.", "Remove that setting."
        )
        for cause in switched_off(host, project_root(cwd))
    ]
    if gaps := outdated(host, cwd):
        found.append(Finding("hooks-outdated", Severity.WARN, *gaps))
    return found


def _host(caller: Caller) -> str:
    """The host whose shell this is, or ""."""
    present = identity.hosts_in(os.environ)
    return next((host for host in (caller.actor_id.partition(":")[0], *present) if host in HOSTS), "")


def _actor(caller: Caller) -> Finding:
    if caller.is_anonymous and any(caller.could_be):
        message = f"The actor is {caller.actor_id}, and is also checked as: {', '.join(caller.could_be)}."
        return Finding(
            "actor", Severity.WARN, message, "Run `kronicle setup`, or start the agent with `kronicle run`."
        )
    return Finding("actor", Severity.OK, f"The actor is {', '.join(caller.actor_ids)}.")


def _reads(workspace: Workspace, caller: Caller) -> Finding:
    number = 0
    for store in workspace.stores:
        with store.reading():
            number += sum(
                len(reader.relied)
                for reader in readers.of(store, Caller(caller.actor_ids, list(filter(None, caller.could_be))))
            )
    if number:
        return Finding("reads", Severity.OK, f"Documents that {caller.actor_id} has read: {number}.")
    fix = "Run `kronicle setup` and start a new session, or read a document with `kronicle read PATH`."
    return Finding(
        "reads",
        Severity.WARN,
        f"No reads recorded for {caller.actor_id}, so nothing is guarded.",
        fix,
    )


def _shim_layer(shim_dir: str, host: str) -> Finding:
    tools = layout.shimmed_tools(shim_dir)
    if not tools:
        return Finding(
            "shim-layer", Severity.WARN, "Not active: no shims are installed.", "Run `kronicle setup`."
        )
    passed = [tool for tool in tools if not layout.is_ours(shutil.which(tool) or "")]
    if not passed:
        return Finding("shim-layer", Severity.OK, f"Active in this shell for {', '.join(tools)}.")
    fix = f"Run `{env.activation()}`" + (f" before you start {host}." if host else ".")
    return Finding("shim-layer", Severity.WARN, f"Not active in this shell for {', '.join(passed)}.", fix)


def _pre_push_layer(shim_dir: str, cwd: str, host: str) -> Finding:
    keys = (os.environ[name].lower() for name in os.environ if name.startswith("GIT_CONFIG_KEY_"))
    if "core.hookspath" in keys:
        message = f"Not active: {host or 'the environment'} switches git's hooks off in this shell."
        return Finding("pre-push-layer", Severity.WARN, message, "Rely on the shims and the host's hook.")
    place = hookplace.find(cwd)
    if place is None:
        return Finding("pre-push-layer", Severity.OK, "Does not apply: this is not a git repository.")
    hook = githook.slot(place.folder)
    if githook.belongs_to(hook, shim_dir) and os.access(hook, os.X_OK):
        return Finding("pre-push-layer", Severity.OK, "Active in this repository.")
    fix = "Run `kronicle shim install --git-hook`."
    return Finding("pre-push-layer", Severity.WARN, "Not active: this repository lacks kronicle's hook.", fix)


def _hook_layer(workspace: Workspace, caller: Caller, host: str, cwd: str) -> Finding:
    if not host:
        return Finding("host-hook-layer", Severity.OK, "Does not apply: this is no agent's shell.")
    # A shell without an id could be any of that host's sessions.
    own = calls.of_actors(workspace.data_dir, f"{host}:" if caller.is_anonymous else caller.actor_id)
    heard = max(
        (call.heard for call in own if caller.is_anonymous or call.actor == caller.actor_id), default=0
    )
    if heard:
        return Finding(
            "host-hook-layer", Severity.OK, f"Active: a {host} hook last fired {times.ago(heard)}."
        )
    if not hook_files(host, cwd):
        return Finding(
            "host-hook-layer",
            Severity.WARN,
            f"Not active: {host} lacks kronicle's hooks.",
            f"Run `kronicle setup {host}`.",
        )
    fix = settings_of(host).no_hook_fired
    return Finding(
        "host-hook-layer",
        Severity.WARN,
        f"Not active: {host} is set up, but no hook has fired in this session.",
        fix,
    )
