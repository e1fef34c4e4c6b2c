"""What setup puts in the settings of Cursor."""

from kronicle_shims.front.hook import REMEDY
from kronicle_shims.hosts.settings import hooks
from kronicle_shims.hosts.settings.hooks import TIMEOUT, HostHook, HostSettings
from kronicle_shims.hosts.settings.parts import Setting, SettingsFile
from kronicle_shims.hosts.settings.plan import (
    SetupPlan,
    SetupTarget,
    editable_shell,
    exposed_shims,
    hook_settings,
    mcp_server,
    path_step,
    start_up_line,
)

_HOOKS = [
    HostHook("sessionStart", hooks.LAUNCH, tells=True),
    HostHook("sessionEnd", hooks.END),
    HostHook("beforeSubmitPrompt", hooks.LOADED),
    HostHook("beforeShellExecution", hooks.COMMANDS),
    HostHook("beforeMCPExecution", hooks.MCP),
    HostHook("afterShellExecution", hooks.READS),
    HostHook("beforeReadFile", hooks.READS),
    HostHook("afterFileEdit", hooks.EDITS),
    HostHook("postToolUse", hooks.READS, tells=True),
]


def plan_for(target: SetupTarget) -> SetupPlan:
    program, _, words = REMEDY.partition(" ")
    permissions = [
        Setting(("permissions", "allow"), f"Shell({program}:{words})", listed=True),
        Setting(("permissions", "deny"), [], is_default=True),  # Cursor requires both lists.
    ]
    plan = SetupPlan(
        [
            hook_settings("cursor", target, lambda hook: _item(hook, target), version=1),
            SettingsFile(
                target.file("cursor", "cli.json" if target.project else "cli-config.json"), permissions
            ),
        ],
        [mcp_server(target.file("cursor", "mcp.json"), target, env=target.server_variables)],
    )
    if target.team:
        return plan
    roots = Setting(("additionalReadwritePaths",), target.data_dir, listed=True)
    plan.parts.append(SettingsFile(target.file("cursor", "sandbox.json"), [roots]))
    plan.steps += exposed_shims(target)
    for shell in ("bash", "zsh"):
        plan.add(
            start_up_line(f".{shell}rc", "cursor", "CURSOR_AGENT", target),
            when=editable_shell(target) == shell,
        )
    if editable_shell(target) not in ("bash", "zsh"):
        plan.steps.append(path_step("cursor"))
    return plan


def _item(hook: HostHook, target: SetupTarget) -> dict[str, object]:
    return {"command": target.command("cursor", hook), "timeout": TIMEOUT}


SETTINGS = HostSettings(
    _HOOKS,
    old_command_loses="every read and command, as Cursor's payloads do not reach the hooks",
)
