"""What setup puts in the settings of OpenCode. It has no command hooks, so a plugin runs ours."""

import json
import os

from kronicle_shims.front.hook import REMEDY
from kronicle_shims.front.hosts import hooks_file
from kronicle_shims.hosts.settings import hooks
from kronicle_shims.hosts.settings.hooks import HostHook, HostSettings
from kronicle_shims.hosts.settings.parts import Setting, SettingsFile, WholeFile
from kronicle_shims.hosts.settings.plan import SetupPlan, SetupTarget
from kronicle_shims.shims import layout
from kronicle_shims.shims.template import fill

_HOOKS = [
    HostHook("start", hooks.LAUNCH, tells=True),
    HostHook("end", hooks.END),
    HostHook("loaded", hooks.LOADED),
    HostHook("before", hooks.COMMANDS),
    HostHook("after", hooks.READS),
]


def plan_for(target: SetupTarget) -> SetupPlan:
    values = {
        "COMMAND": target.argv("opencode", _HOOKS[0]),
        "LAUNCHER": "" if target.team else layout.launcher(target.shim_dir),
        "SHIMS": "" if target.team else layout.markers(target.shim_dir),
        "MISSING": hooks.NOT_INSTALLED if target.team else hooks.CANNOT_START,
        "FAILING": hooks.TOO_OLD if target.team else hooks.CANNOT_START,
        "REMEDY": REMEDY,
        "TIMEOUT": hooks.TIMEOUT * 1000,
    }
    plugin = fill("opencode.js", {name: json.dumps(value) for name, value in values.items()})
    with_comments = target.file("opencode", "opencode.jsonc")
    config = with_comments if os.path.exists(with_comments) else with_comments.removesuffix("c")
    server = {"type": "local", "command": [target.server, "serve"]}
    return SetupPlan(
        [WholeFile(hooks_file("opencode", target.project), plugin)],
        [SettingsFile(config, [Setting(("mcp", "kronicle"), server)])],
    )


SETTINGS = HostSettings(_HOOKS, is_plugin=True, no_hook_fired="Start OpenCode again, without --pure.")
