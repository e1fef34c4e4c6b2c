"""Runs a real agent host against the scripted model, in a network namespace that has only loopback."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass

from tests.support import mock_model
from tests.support.programs import need, unavailable
from tests.support.sandbox import Result

_CODEX_CONFIG = f"""\
model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[model_providers.mock]
name = "mock"
base_url = "{mock_model.URL}/v1"
wire_api = "responses"
env_key = "MOCK_KEY"

[sandbox_workspace_write]
exclude_slash_tmp = true # The scratch HOME is under /tmp, and a real one is not writable.
"""
_GEMINI_SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
}


@dataclass
class Run:
    result: Result
    requests: list

    def shown_before(self, step):
        """All that the model had been sent when it took this step."""
        assert len(self.requests) > step, self.result
        return "\n".join(_strings(self.requests[step]))

    def answer_to(self, step):
        """What the model was sent between this step and the next."""
        earlier = list(_strings(self.requests[step]))
        assert len(self.requests) > step + 1, self.result
        later = list(_strings(self.requests[step + 1]))
        for text in earlier:
            if text in later:
                later.remove(text)
        return "\n".join(later)


class RealHost:
    name = instructions = ""
    asks = False  # It runs only what its settings allow, since nobody is there to answer.

    def __init__(self, project):
        self.project, self.sandbox = project, project.sandbox
        self.sandbox.link(self.name, self.name)
        self.sandbox.link("node")
        # Short, because Claude's sandbox puts sockets there, and switches itself off if their paths are too long.
        self.temporary = tempfile.TemporaryDirectory()
        self.configure()

    def configure(self):
        pass

    def run(self, steps, *words, before=(), cwd=None, **env):
        script, log = self.sandbox.root / "steps.json", self.sandbox.root / "requests.jsonl"
        script.write_text(json.dumps(steps))
        result = self.project.run(
            [*isolated(), sys.executable, mock_model.__file__, script, log, *before, *self.command(*words)],
            cwd=cwd or self.project.path,
            timeout=300,
            **{
                "KRONICLE_ACTOR": None,
                "PATH": f"{self.sandbox.bin}:/usr/bin:/bin",  # Putting the shims first is setup's job.
                "SHELL": "/bin/bash",
                "TMPDIR": self.temporary.name,
                "MOCK_MODEL_IP": need("ip"),
                **self.environment(),
                **env,
            },
        )
        return Run(result, [json.loads(line) for line in log.read_text().splitlines()])

    def write_settings(self, name, text):
        (self.sandbox.home / name).parent.mkdir(exist_ok=True)
        (self.sandbox.home / name).write_text(text)


class Claude(RealHost):
    name, instructions = "claude", "CLAUDE.md"

    def environment(self):
        return {
            "ANTHROPIC_BASE_URL": mock_model.URL,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
        }

    def command(self, *words):
        allowed = "--allowedTools=Bash,PowerShell,Read,Edit,Write,Agent,mcp__kronicle"
        return [
            "claude",
            "--print",
            "--permission-mode=default",
            *([] if self.asks else [allowed]),
            *(words or ["go"]),
        ]

    def shell(self, line):
        return {"tool": "Bash", "input": {"command": line}}

    def read(self, name, **options):
        return {"tool": "Read", "input": {"file_path": str(self.project.path / name), **options}}

    def edit(self, name, old, new):
        change = {"old_string": old, "new_string": new}
        return {"tool": "Edit", "input": {"file_path": str(self.project.path / name), **change}}


class Codex(RealHost):
    name, instructions = "codex", "AGENTS.md"

    def configure(self):
        trusted = f'\n[projects."{self.project.path}"]\ntrust_level = "trusted"\n'
        self.write_settings(".codex/config.toml", _CODEX_CONFIG + trusted)

    def environment(self):
        return {"MOCK_KEY": "dummy"}

    def command(self, *words):
        trust = "--dangerously-bypass-hook-trust"  # A person would trust the hooks once, in /hooks.
        remote = f"--add-dir={self.sandbox.root / 'remote.git'}"  # It stands for a server.
        return ["codex", "exec", trust, "--sandbox=workspace-write", remote, *(words or ["go"])]

    def shell(self, line, **options):
        return {"tool": "exec_command", "input": {"cmd": line, "yield_time_ms": 30000, **options}}

    def read(self, name):
        return self.shell(f"cat {name}")

    def edit(self, name, old, new):
        patch = f"*** Begin Patch\n*** Update File: {name}\n@@\n-{old}\n+{new}\n*** End Patch\n"
        return {"tool": "apply_patch", "input": patch}


class CodexOnItsDefaultModel(Codex):
    """That model calls its tools from JavaScript."""

    def configure(self):
        super().configure()
        config = self.sandbox.home / ".codex/config.toml"
        config.write_text(config.read_text().replace('model = "gpt-5.5"\n', ""))

    def shell(self, line, **options):
        given = json.dumps(super().shell(line, **options)["input"])
        return {"tool": "exec", "input": f"text((await tools.exec_command({given})).output)"}


class Gemini(RealHost):
    name, instructions = "gemini", "GEMINI.md"

    def configure(self):
        self.write_settings(".gemini/settings.json", json.dumps(_GEMINI_SETTINGS, indent=2))

    def environment(self):
        return {
            "GOOGLE_GEMINI_BASE_URL": mock_model.URL,
            "GEMINI_API_KEY": "dummy",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }

    def command(self, *words):
        return ["gemini", "--model=gemini-2.5-pro", "--approval-mode=yolo", *(words or ["--prompt=go"])]

    def shell(self, line):
        return {"tool": "run_shell_command", "input": {"command": line}}

    def read(self, name, **options):
        return {"tool": "read_file", "input": {"file_path": name, **options}}

    def edit(self, name, old, new):
        change = {"old_string": old, "new_string": new, "instruction": "edit"}
        return {"tool": "replace", "input": {"file_path": name, **change}}


class Copilot(RealHost):
    name, instructions = "copilot", ".github/copilot-instructions.md"

    def environment(self):
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_BASE_URL": mock_model.URL,
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": "claude-sonnet-4.5",
            "PATH": f"{self.sandbox.shims}:{self.sandbox.bin}:/usr/bin:/bin",  # Setup leaves this to the user.
        }

    def configure(self):
        self.write_settings(".copilot/config.json", json.dumps({"trustedFolders": [str(self.project.path)]}))

    def command(self, *words):
        return ["copilot", *([] if self.asks else ["--allow-all"]), *(words or ["-p", "go"])]

    def read(self, name):
        return {"tool": "view", "input": {"path": str(self.project.path / name)}}

    def edit(self, name, old, new):
        return {
            "tool": "edit",
            "input": {"path": str(self.project.path / name), "old_str": old, "new_str": new},
        }

    def shell(self, line):
        return {"tool": "bash", "input": {"command": line, "description": "x"}}

    def delegate(self):
        task = {"name": "x", "description": "x", "prompt": "x", "agent_type": "general-purpose"}
        return {"tool": "task", "input": {**task, "mode": "sync"}}


class OpenCode(RealHost):
    name, instructions = "opencode", "AGENTS.md"

    def environment(self):
        config = {
            "model": "anthropic/claude-sonnet-4-5",
            "share": "disabled",
            "provider": {"anthropic": {"options": {"baseURL": f"{mock_model.URL}/v1"}}},
            "permission": {"bash": "ask" if self.asks else "allow"},
        }
        return {
            "ANTHROPIC_API_KEY": "dummy",
            "OPENCODE_CONFIG_CONTENT": json.dumps(config),
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "npm_config_registry": mock_model.URL,  # It tries to install its types for plugins.
            "npm_config_fetch_retries": "0",
        }

    def command(self, *words):
        return ["opencode", "run", *(words or ["go"])]

    def shell(self, line):
        return {"tool": "bash", "input": {"command": line}}

    def read(self, name, **options):
        return {"tool": "read", "input": {"filePath": str(self.project.path / name), **options}}

    def edit(self, name, old, new):
        change = {"oldString": old, "newString": new}
        return {"tool": "edit", "input": {"filePath": str(self.project.path / name), **change}}

    def delegate(self):
        return {"tool": "task", "input": {"description": "x", "prompt": "x", "subagent_type": "general"}}


class Qwen(RealHost):
    name, instructions = "qwen", "QWEN.md"

    def configure(self):
        quiet = {key: _GEMINI_SETTINGS[key] for key in ("general", "privacy", "telemetry")}
        settings = {**quiet, "memory": {"enableManagedAutoMemory": False}}
        self.write_settings(".qwen/settings.json", json.dumps(settings, indent=2))

    def environment(self):
        return {
            "ANTHROPIC_BASE_URL": mock_model.URL,
            "ANTHROPIC_API_KEY": "dummy",
            "ANTHROPIC_MODEL": "claude-sonnet-4-5",
            "PATH": f"{self.sandbox.shims}:{self.sandbox.bin}:/usr/bin:/bin",  # Setup leaves this to the user.
        }

    def command(self, *words):
        mode = f"--approval-mode={'default' if self.asks else 'yolo'}"
        shell = (
            "--allowed-tools=run_shell_command(true)"  # With no terminal and no such rule, it has no shell.
        )
        return ["qwen", "--auth-type=anthropic", mode, shell, *(words or ["--prompt=go"])]

    def shell(self, line):
        return {"tool": "run_shell_command", "input": {"command": line}}

    def read(self, name, **options):
        return {"tool": "read_file", "input": {"file_path": str(self.project.path / name), **options}}

    def edit(self, name, old, new):
        change = {"old_string": old, "new_string": new}
        return {"tool": "edit", "input": {"file_path": str(self.project.path / name), **change}}

    def delegate(self):
        task = {"description": "x", "prompt": "x", "subagent_type": "general-purpose"}
        return {"tool": "agent", "input": {**task, "run_in_background": False}}


def isolated():
    command = [need("unshare"), "--net", *([] if os.geteuid() == 0 else ["--map-root-user"])]
    if subprocess.run([*command, "true"], capture_output=True).returncode:
        unavailable("this user cannot create a network namespace")
    return command


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
