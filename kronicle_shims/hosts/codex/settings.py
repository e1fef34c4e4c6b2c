"""What setup puts in the settings of Codex."""

import os

from kronicle_shims.hosts.settings import hooks
from kronicle_shims.hosts.settings.hooks import TIMEOUT, HostHook, HostSettings
from kronicle_shims.hosts.settings.parts import Setting, SettingsFile
from kronicle_shims.hosts.settings.path import is_path_script
from kronicle_shims.hosts.settings.plan import (
    SetupPlan,
    SetupTarget,
    all_switched_off,
    can_use_bash_env,
    editable_shell,
    hook_group,
    hook_settings,
    let_sandbox_write,
    path_step,
    settings_files,
    start_up_line,
)

_HOOKS = [
    HostHook("SessionStart", hooks.LAUNCH, tells=True),
    HostHook("SubagentStart", hooks.SUB_AGENTS),
    HostHook("SubagentStop", hooks.SUB_AGENTS),
    HostHook("UserPromptSubmit", hooks.TYPED),
    HostHook("PostToolUse", hooks.READS, tells=True),
    HostHook("PreToolUse", hooks.COMMANDS, {"Bash": hooks.COMMANDS, "mcp__.*": hooks.MCP}, tells=True),
    HostHook("SessionEnd", hooks.END),
]
_FORWARDED = [
    *("KRONICLE_ACTOR", "KRONICLE_DATA_DIR", "KRONICLE_PROJECT", "KRONICLE_STORE"),
    *("XDG_CONFIG_HOME", "XDG_DATA_HOME"),
]


def plan_for(target: SetupTarget) -> SetupPlan:
    config = target.file("codex", "config.toml")
    server = {"command": target.server, "args": ["serve"], "env_vars": _FORWARDED}
    who = "Each teammate starts Codex, trusts this project, and trusts the new hooks in /hooks."
    step = (
        f"Start Codex, {'trust this project, ' if target.project else ''}open /hooks and trust the new hooks."
    )
    plan = SetupPlan(
        # No rule allows the remedy. Codex runs it unasked in its sandbox, and a rule would take it outside.
        [hook_settings("codex", target, lambda hook: _item(hook, target))],
        [SettingsFile(config, [Setting(("mcp_servers", "kronicle"), server)])],
        [who if target.team else step],
    )
    if target.team:
        return plan
    let_sandbox_write(plan, target, "codex", "config.toml", ("sandbox_workspace_write", "writable_roots"))
    # A literal PATH here would cost the agent the user's virtualenv. Without SHLVL, bash takes the socket on
    # its stdin for a remote login, and ignores BASH_ENV.
    variables = {"BASH_ENV": target.path_script, "SHLVL": "1"}
    policy = [
        Setting(("shell_environment_policy", "set", name), value, replaces=is_path_script)
        for name, value in variables.items()
    ]
    plan.add(SettingsFile(config, policy), when=can_use_bash_env(target))
    for name in (".zshenv", ".zlogin"):
        plan.add(
            start_up_line(name, "codex", "CODEX_THREAD_ID", target), when=editable_shell(target) == "zsh"
        )
    if not (
        editable_shell(target) == "zsh"
        or (can_use_bash_env(target) and "zsh" not in os.environ.get("SHELL", ""))
    ):
        plan.steps.append(path_step("codex"))
    return plan


def _item(hook: HostHook, target: SetupTarget) -> dict[str, object]:
    # At a session's end, Codex allows no more than 3 seconds.
    return hook_group("codex", hook, target, timeout=3 if hook.event == "SessionEnd" else TIMEOUT)


def _switched_off(project: str) -> list[str]:
    return all_switched_off(settings_files("codex", project, "config.toml"), ("features", "hooks"), off=False)


SETTINGS = HostSettings(
    _HOOKS,
    uses_login_shell=True,
    no_hook_fired="Trust the hooks in /hooks.",
    switched_off=_switched_off,
)
