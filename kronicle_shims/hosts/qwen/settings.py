"""What setup puts in the settings of Qwen Code."""

from kronicle_shims.front.hook import REMEDY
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
    path_step,
    settings_files,
)

_HOOKS = [
    HostHook("SessionStart", hooks.LAUNCH, tells=True),
    HostHook("SessionEnd", hooks.END),
    HostHook("SubagentStart", hooks.SUB_AGENTS),
    HostHook("SubagentStop", hooks.SUB_AGENTS),
    HostHook("UserPromptExpansion", hooks.TYPED),
    HostHook("PostToolUse", hooks.READS, tells=True),
    HostHook("PostToolUseFailure", hooks.FAILED),
    HostHook(
        "PreToolUse",
        hooks.COMMANDS,
        {"run_shell_command": hooks.COMMANDS, "monitor": hooks.COMMANDS, "mcp__.*": hooks.MCP},
    ),
]


def plan_for(target: SetupTarget) -> SetupPlan:
    def item(hook: HostHook) -> object:
        return hook_group("qwen", hook, target, name="kronicle", shell="bash")

    allowed = Setting(("permissions", "allow"), f"Bash({REMEDY})", listed=True)
    return SetupPlan(
        [hook_settings("qwen", target, item, allowed)],
        [mcp_server(target.file("qwen", "settings.json"), target)],
        [] if target.team else [path_step("qwen")],
    )


def _switched_off(project: str) -> list[str]:
    return all_switched_off(settings_files("qwen", project, "settings.json"), ("disableAllHooks",), off=True)


SETTINGS = HostSettings(_HOOKS, has_sh_on_windows=True, switched_off=_switched_off)
