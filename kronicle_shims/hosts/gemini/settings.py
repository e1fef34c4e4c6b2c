"""What setup puts in the settings of Gemini CLI."""

import os

from kronicle_shims.front.hook import REMEDY
from kronicle_shims.front.hosts import user_folder
from kronicle_shims.hosts.loading.folders import down_to
from kronicle_shims.hosts.loading.host_settings import names
from kronicle_shims.hosts.loading.imports import read_text
from kronicle_shims.hosts.settings import hooks
from kronicle_shims.hosts.settings.hooks import TIMEOUT, HostHook, HostSettings
from kronicle_shims.hosts.settings.parts import MarkedLine, WholeFile
from kronicle_shims.hosts.settings.plan import (
    SetupPlan,
    SetupTarget,
    all_switched_off,
    can_use_bash_env,
    hook_group,
    hook_settings,
    let_sandbox_write,
    mcp_server,
    path_step,
    settings_files,
)

_HOOKS = [
    HostHook("SessionStart", hooks.LAUNCH, tells=True),
    HostHook("SessionEnd", hooks.END),
    HostHook("BeforeAgent", hooks.TYPED),
    HostHook("AfterTool", hooks.READS, tells=True),
    HostHook("BeforeTool", hooks.COMMANDS, {"run_shell_command": hooks.COMMANDS, "mcp_.*": hooks.MCP}),
]
# An entry in `tools.allowed` would make Gemini deny every other shell command. A refusal names the actor here.
_POLICY = f"""\
# `kronicle setup` writes this file.
[[rule]]
toolName = "run_shell_command"
commandRegex = '{REMEDY}"|{REMEDY} --actor [A-Za-z0-9:_-]+"'
decision = "allow"
priority = 100
"""
_NO_PROJECT_POLICY = (
    f"Gemini may ignore a project's policies, and ask before `{REMEDY}`. `kronicle setup gemini` ends that."
)


def plan_for(target: SetupTarget) -> SetupPlan:
    settings, dot_env = target.file("gemini", "settings.json"), target.file("gemini", ".env")
    plan = SetupPlan(
        [
            hook_settings(
                "gemini",
                target,
                lambda hook: hook_group("gemini", hook, target, name="kronicle", timeout=TIMEOUT * 1000),
            ),
            WholeFile(target.file("gemini", "policies", "kronicle.toml"), _POLICY),
        ],
        [mcp_server(settings, target)],
        [_NO_PROJECT_POLICY] if target.project else [],
    )
    if target.team:
        return plan
    let_sandbox_write(plan, target, "gemini", "settings.json", ("tools", "sandboxAllowedPaths"))
    line = MarkedLine(dot_env, f"BASH_ENV='{target.path_script}'", "gemini")
    taken = "BASH_ENV" in line.remove(read_text(dot_env), [])
    usable = can_use_bash_env(target) and not taken and (os.path.exists(dot_env) or not _hidden_env(target))
    plan.add(line, when=usable)
    where = "In a project that has its own .env, Gemini ignores the one that setup wrote. " if usable else ""
    plan.steps.append(where + path_step("gemini"))
    return plan


def _hidden_env(target: SetupTarget) -> bool:
    """Gemini loads only the first .env that it finds. Would a new one hide another, and the API key in it?"""
    folders = [os.path.expanduser("~")]
    if target.project:
        folders += [user_folder("gemini"), *down_to(target.project)]
    return any(os.path.exists(os.path.join(folder, ".env")) for folder in folders)


def _switched_off(project: str) -> list[str]:
    paths = settings_files("gemini", project, "settings.json")
    return all_switched_off(paths, ("hooksConfig", "enabled"), off=False) + [
        f"`hooksConfig.disabled` in {path} switches kronicle's hooks off."
        for path in paths
        if "kronicle" in names(path, "hooksConfig", "disabled")
    ]


SETTINGS = HostSettings(_HOOKS, switched_off=_switched_off)
