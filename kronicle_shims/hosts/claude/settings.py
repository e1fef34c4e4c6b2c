"""What setup puts in the settings of Claude Code."""

import os

from kronicle_shims.front.hook import REMEDY
from kronicle_shims.hosts.claude.loading import state_file
from kronicle_shims.hosts.settings import hooks
from kronicle_shims.hosts.settings.hooks import HostHook, HostSettings
from kronicle_shims.hosts.settings.parts import Setting
from kronicle_shims.hosts.settings.plan import (
    SetupPlan,
    SetupTarget,
    all_switched_off,
    hook_group,
    hook_settings,
    mcp_server,
    settings_files,
)

_HOOKS = [
    HostHook("SessionStart", hooks.LAUNCH, tells=True),
    HostHook("SessionEnd", hooks.END),
    HostHook("SubagentStart", hooks.SUB_AGENTS),
    HostHook("SubagentStop", hooks.SUB_AGENTS),
    HostHook("InstructionsLoaded", hooks.LOADED),
    HostHook("UserPromptExpansion", hooks.TYPED),
    HostHook("PostToolUse", hooks.READS, tells=True),
    HostHook("PostToolUseFailure", hooks.FAILED),
    HostHook(
        "PreToolUse",
        hooks.COMMANDS,
        {
            "Bash": hooks.COMMANDS,
            "PowerShell": "commands of the PowerShell tool",
            "mcp__.*": hooks.MCP,
        },
        tells=True,
    ),
    # A sub-agent's remedy names its actor, which no exact entry in `permissions` can foresee.
    HostHook("PermissionRequest", "", {"Bash": "", "PowerShell": ""}),
]


def plan_for(target: SetupTarget) -> SetupPlan:
    entries = [Setting(("permissions", "allow"), f"Bash({REMEDY})", listed=True)]
    if not target.team:
        entries += _sandbox(target)
    servers = os.path.join(target.project, ".mcp.json") if target.project else state_file()
    return SetupPlan(
        [hook_settings("claude", target, lambda hook: hook_group("claude", hook, target), *entries)],
        [mcp_server(servers, target)],
    )


def _sandbox(target: SetupTarget) -> list[Setting]:
    return [
        Setting(("sandbox", "filesystem", "allowWrite"), target.data_dir, listed=True),
        Setting(
            ("sandbox", "filesystem", "denyWrite"),
            target.shim_dir,
            listed=True,
            replaces=lambda path: path == os.path.join(target.data_dir, "shims"),
        ),
    ]


def _switched_off(project: str) -> list[str]:
    paths = settings_files("claude", project, "settings.local.json", "settings.json")
    return all_switched_off(paths, ("disableAllHooks",), off=True)


SETTINGS = HostSettings(
    _HOOKS,
    has_sh_on_windows=True,
    script_variable="CLAUDE_ENV_FILE",
    switched_off=_switched_off,
)
