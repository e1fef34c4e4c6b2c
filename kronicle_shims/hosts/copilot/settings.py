"""What setup puts in the settings of Copilot CLI."""

from kronicle_shims.hosts.settings import hooks
from kronicle_shims.hosts.settings.hooks import TIMEOUT, HostHook, HostSettings
from kronicle_shims.hosts.settings.plan import SetupPlan, SetupTarget, hook_settings, mcp_server, path_step

_HOOKS = [
    HostHook("sessionStart", hooks.LAUNCH, tells=True),
    HostHook("sessionEnd", hooks.END),
    HostHook("subagentStart", hooks.SUB_AGENTS),
    HostHook("subagentStop", hooks.SUB_AGENTS),
    HostHook("preToolUse", hooks.COMMANDS),
    HostHook("userPromptSubmitted", hooks.TYPED),
    HostHook("postToolUse", hooks.READS, tells=True),
    # Copilot keeps permissions for each folder, and only by a program's name.
    HostHook("permissionRequest", "", {"bash": "", "powershell": ""}),
]


def plan_for(target: SetupTarget) -> SetupPlan:
    servers = target.file("copilot", "mcp.json" if target.project else "mcp-config.json")
    steps = [
        path_step("copilot"),
        f"If you use Copilot's sandbox, let it write {target.data_dir} with /sandbox.",
    ]
    return SetupPlan(
        [hook_settings("copilot", target, lambda hook: _item(hook, target), version=1)],
        [mcp_server(servers, target, env=target.server_variables, tools=["*"])],
        [] if target.team else steps,
    )


def _item(hook: HostHook, target: SetupTarget) -> dict[str, object]:
    bash, powershell = target.command("copilot", hook), target.powershell_command("copilot", hook)
    item = {"type": "command", "bash": bash, "powershell": powershell, "timeoutSec": TIMEOUT}
    return {**item, "matcher": "|".join(hook.tools)} if hook.tools else item


SETTINGS = HostSettings(_HOOKS, has_sh_on_windows=True)
