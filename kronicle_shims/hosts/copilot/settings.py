"""What setup puts in the settings of Copilot CLI."""

from kronicle_shims.hosts.settings import hooks
from kronicle_shims.hosts.settings.hooks import TIMEOUT, HostHook, HostSettings, command, powershell_command
from kronicle_shims.hosts.settings.plan import SetupPlan, SetupTarget, hook_settings, mcp_server, path_step

_HOOKS = [
    HostHook("sessionStart", hooks.LAUNCH, tells=True),
    HostHook("sessionEnd", hooks.END),
    HostHook("subagentStart", hooks.SUB_AGENTS),
    HostHook("subagentStop", hooks.SUB_AGENTS),
    HostHook("preToolUse", hooks.COMMANDS),
    HostHook("postToolUse", hooks.READS, tells=True),
]


def plan_for(target: SetupTarget) -> SetupPlan:
    servers = target.file("copilot", "mcp.json" if target.project else "mcp-config.json")
    return SetupPlan(
        [hook_settings("copilot", target, lambda hook: _item(hook, target), version=1)],
        [mcp_server(servers, target, env={"KRONICLE_DATA_DIR": target.data_dir}, tools=["*"])],
        [
            path_step("copilot"),
            f"If you use Copilot's sandbox, let it write {target.data_dir} with /sandbox.",
        ],
    )


def _item(hook: HostHook, target: SetupTarget) -> dict[str, object]:
    bash, powershell = (line("copilot", hook, target.shim_dir) for line in (command, powershell_command))
    return {"type": "command", "bash": bash, "powershell": powershell, "timeoutSec": TIMEOUT}


SETTINGS = HostSettings(".github", "hooks/kronicle.json", _HOOKS, has_sh_on_windows=True)
