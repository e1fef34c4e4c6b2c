"""Agents that send `kronicle hook` what their hosts send, without the hosts.

The shapes for Claude Code, Codex, Gemini CLI, OpenCode and Qwen Code, and for Copilot's shell and sub-agents,
were captured from the real programs. The rest follow the hosts' documentation.
"""

import json

from tests.support.sandbox import Result


class Agent:
    host = instructions = ""

    def __init__(self, project, session="s1", agent=None, via=None):
        self.project, self.session, self.agent, self.via = project, session, agent, via or self.host
        self.env = {"KRONICLE_ACTOR": None}

    def send(self, payload, **env):
        result = self.project.kronicle(
            "hook", self.via, input=json.dumps(payload), **{**self.env, **env}
        ).ok()
        assert result.stderr == "" and '"allow"' not in result.stdout, result
        return result.json if result.stdout else {}

    def hook(self, name, env=None, **fields):
        return self.send(self.payload(name, **fields), **env or {})

    def payload(self, name, **fields):
        common = {"session_id": self.session, "cwd": str(self.project.path), "hook_event_name": name}
        return {**common, **({"agent_id": self.agent} if self.agent else {}), **fields}

    def start(self, source="startup", **fields):
        self.hook("SubagentStart" if self.agent else "SessionStart", source=source, **fields)
        return self

    def end(self):
        self.hook("SubagentStop" if self.agent else "SessionEnd", reason="exit")

    def run(self, line, **options):
        """In the agent's shell, with no hook."""
        return self.project.run(line, **{**self.env, **self.shell_env(), **options})

    def shell(self, line):
        """As a tool call. A denied one gets exit code None."""
        if refusal := self.refusal(self.before(line)):
            return Result(None, "", refusal)
        result = self.run(line)
        self.after(line, result.stdout + result.stderr)
        return result

    def is_refused(self):
        result = self.shell("git push")
        assert result.exit_code is None or "did NOT run" not in result.stderr, result
        return result.exit_code is None

    def before(self, line):
        return self.hook("PreToolUse", tool_name="Bash", tool_input={"command": line})

    def refusal(self, answer):
        decision = answer.get("hookSpecificOutput", {})
        return decision["permissionDecisionReason"] if decision.get("permissionDecision") == "deny" else ""

    def context(self, answer):
        return answer.get("hookSpecificOutput", {}).get("additionalContext", "")

    def text(self, name):
        return (self.project.path / name).read_text()

    def path(self, name):
        return str(self.project.path / name)


class Claude(Agent):
    host, instructions = "claude", "CLAUDE.md"

    def shell_env(self):
        return {"CLAUDE_CODE_SESSION_ID": self.session, "CLAUDE_CODE_CHILD_SESSION": "1"}

    def after(self, line, output, **more):
        response = {"stdout": output.strip(), "stderr": "", **more}
        return self.hook(
            "PostToolUse", tool_name="Bash", tool_input={"command": line}, tool_response=response
        )

    def read(self, name, first=1, last=None, text=None):
        lines = (self.text(name) if text is None else text).split("\n")
        part = lines[first - 1 : last]
        file = {
            "content": "\n".join(part),
            "numLines": len(part),
            "startLine": first,
            "totalLines": len(lines),
        }
        given, response = {"file_path": self.path(name)}, {"type": "text", "file": file}
        return self.hook("PostToolUse", tool_name="Read", tool_input=given, tool_response=response)

    def edit(self, name, old, new):
        response = {"originalFile": self.text(name)}
        self.project.edit(name, old, new)
        given = {"file_path": self.path(name), "old_string": old, "new_string": new}
        self.hook("PostToolUse", tool_name="Edit", tool_input=given, tool_response=response)


class Codex(Agent):
    host, instructions = "codex", "AGENTS.md"

    def shell_env(self):
        return {"CODEX_SESSION_ID": self.session, "CODEX_THREAD_ID": self.agent or self.session}

    def after(self, line, output, tool="Bash"):
        return self.hook("PostToolUse", tool_name=tool, tool_input={"command": line}, tool_response=output)

    def read(self, name, first=1, last=None):
        return self.shell(f"sed -n '{first},{last or '$'}p' {name}")

    def edit(self, name, old, new):
        self.project.edit(name, old, new)
        self.patch(f"*** Update File: {name}\n@@\n-{old}\n+{new}")

    def patch(self, body):
        self.after(
            f"*** Begin Patch\n{body}\n*** End Patch\n", "Success. Updated the following", "apply_patch"
        )


class Gemini(Agent):
    host, instructions = "gemini", "GEMINI.md"

    def shell_env(self):
        return {"GEMINI_CLI": "1"}

    def before(self, line):
        return self.hook("BeforeTool", tool_name="run_shell_command", tool_input={"command": line})

    def after(self, line, output):
        content = (
            f"<untrusted_context>\nOutput: {output.strip()}\nProcess Group PGID: 1\n</untrusted_context>"
        )
        return self.tool("run_shell_command", {"command": line}, llmContent=content)

    def tool(self, name, given, **response):
        return self.hook("AfterTool", tool_name=name, tool_input=given, tool_response=response)

    def read(self, name, first=1, last=None):
        content = self.text(name)
        if last:
            part = "\n".join(content.split("\n")[first - 1 : last])
            content = (
                f"\nStatus: Showing lines {first}-{last} of 9.\n\n--- FILE CONTENT (truncated) ---\n{part}"
            )
        return self.tool("read_file", {"file_path": name}, llmContent=content)

    def edit(self, name, old, new):
        before = self.text(name)
        self.project.edit(name, old, new)
        shown = {"originalContent": before, "newContent": self.text(name)}
        self.tool("replace", {"file_path": name, "old_string": old, "new_string": new}, returnDisplay=shown)

    def refusal(self, answer):
        return answer["reason"] if answer.get("decision") == "deny" else ""


class Cursor(Agent):
    host, instructions = "cursor", "AGENTS.md"

    def payload(self, name, **fields):
        common = {"conversation_id": self.session, "workspace_roots": [str(self.project.path)], "cwd": ""}
        return {**common, "hook_event_name": name[0].lower() + name[1:], **fields}

    def shell_env(self):
        return {"CURSOR_AGENT": "1"}

    def before(self, line):
        if self.via == "claude":
            return self.hook("preToolUse", tool_name="Shell", tool_input={"command": line})
        return self.hook("beforeShellExecution", command=line)

    def after(self, line, output):
        if self.via != "claude":
            self.hook("afterShellExecution", command=line, output=output)
        result = json.dumps({"exitCode": 0, "stdout": output})
        return self.hook("postToolUse", tool_name="Shell", tool_input={"command": line}, tool_output=result)

    def read(self, name, first=1, last=None):
        if last:
            return self.shell(f"sed -n {first},{last}p {name}")
        return self.hook("beforeReadFile", file_path=self.path(name), content=self.text(name), attachments=[])

    def edit(self, name, old, new):
        self.project.edit(name, old, new)
        self.hook("afterFileEdit", file_path=self.path(name), edits=[{"old_string": old, "new_string": new}])

    def refusal(self, answer):
        return answer["agent_message"] if answer.get("permission") == "deny" else ""

    def context(self, answer):
        return answer.get("additional_context", "")


class Copilot(Agent):
    host, instructions = "copilot", ".github/copilot-instructions.md"
    parent = ""

    def payload(self, name, **fields):
        if self.via == "claude":
            return {**super().payload(name, **fields), "timestamp": "2026-01-01T00:00:00Z"}
        common = {"sessionId": self.session, "timestamp": 1, "cwd": str(self.project.path)}
        family = {"agentId": self.session, "parentAgentId": self.parent} if self.parent else {}
        return {**common, **family, **fields}

    def delegate(self, name):
        self.hook("subagentStart", agentName="general-purpose", agentId=name, parentAgentId=self.session)
        child = Copilot(self.project, name)
        child.parent = self.session
        return child

    def shell_env(self):
        return {"COPILOT_CLI": "1", "COPILOT_AGENT_SESSION_ID": self.session}

    def before(self, line):
        if self.via == "claude":
            return super().before(line)
        return self.hook("preToolUse", toolName="bash", toolArgs=json.dumps({"command": line}))

    def after(self, line, output):
        return self.tool("bash", {"command": line}, output)

    def tool(self, name, given, output):
        if self.via == "claude":
            result = {"result_type": "success", "text_result_for_llm": output}
            return self.hook("PostToolUse", tool_name=name, tool_input=given, tool_result=result)
        result = {"resultType": "success", "textResultForLlm": output}
        return self.hook("postToolUse", toolName=name, toolArgs=given, toolResult=result)

    def read(self, name, first=1, last=None):
        lines = list(enumerate(self.text(name).split("\n"), 1))[first - 1 : last]
        given = {"path": self.path(name), "view_range": [first, last or -1]}
        return self.tool("view", given, "\n".join(f"{number}. {line}" for number, line in lines))

    def edit(self, name, old, new):
        self.project.edit(name, old, new)
        self.tool("edit", {"path": self.path(name), "old_str": old, "new_str": new}, "File updated.")

    def refusal(self, answer):
        return answer["permissionDecisionReason"] if answer.get("permissionDecision") == "deny" else ""

    def context(self, answer):
        return answer.get("additionalContext", "")


class OpenCode(Agent):
    host, instructions = "opencode", "AGENTS.md"

    def payload(self, name, **fields):
        own = {"SessionStart": "start", "SessionEnd": "end", "PreToolUse": "before"}
        return super().payload(own.get(name, name), **fields)

    def shell_env(self):
        return {"OPENCODE": "1", "KRONICLE_OPENCODE_SESSION": self.session}

    def before(self, line):
        return self.hook("before", tool_name="bash", tool_input={"command": line})

    def after(self, line, output):
        return self.tool("bash", {"command": line}, output)

    def tool(self, name, given, output):
        return self.hook("after", tool_name=name, tool_input=given, output=output)

    def read(self, name, first=1, last=None):
        lines = list(enumerate(self.text(name).splitlines(), 1))[first - 1 : last]
        text = "".join(f"{number}: {line}\n" for number, line in lines)
        output = f"<type>file</type>\n<content>\n{text}\n(End of file)\n</content>"
        return self.tool("read", {"filePath": self.path(name)}, output)

    def edit(self, name, old, new):
        self.project.edit(name, old, new)
        self.tool("edit", {"filePath": self.path(name), "oldString": old, "newString": new}, "Edit applied.")

    def refusal(self, answer):
        return answer.get("refusal", "")

    def context(self, answer):
        return answer.get("context", "")


class Qwen(Agent):
    host, instructions = "qwen", "QWEN.md"

    def shell_env(self):
        return {"QWEN_CODE": "1", "QWEN_CODE_SESSION_ID": self.session}

    def before(self, line):
        return self.hook("PreToolUse", tool_name="run_shell_command", tool_input={"command": line})

    def after(self, line, output):
        content = f"Command: {line}\nDirectory: (root)\nOutput: {output.strip()}\nError: (none)\nExit Code: 0"
        return self.tool("run_shell_command", {"command": line}, llmContent=content)

    def tool(self, name, given, **response):
        return self.hook("PostToolUse", tool_name=name, tool_input=given, tool_response=response)

    def read(self, name, first=1, last=None):
        content = self.text(name)
        if last:
            part = "\n".join(content.split("\n")[first - 1 : last])
            content = f"Showing lines {first}-{last} of 10 total lines.\n\n---\n\n{part}"
        return self.tool("read_file", {"file_path": self.path(name)}, llmContent=content)

    def edit(self, name, old, new):
        shown = {"originalContent": self.text(name)}
        self.project.edit(name, old, new)
        given = {"file_path": self.path(name), "old_string": old, "new_string": new}
        self.tool("edit", given, returnDisplay=shown)


AGENTS = [Claude, Codex, Gemini, Cursor, Copilot, OpenCode, Qwen]
