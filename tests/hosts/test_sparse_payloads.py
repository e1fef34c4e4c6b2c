"""Other versions of the hosts send less than today's: only the documented fields, or a result of another shape."""

import json

import pytest

from tests.support.host_payloads import Claude, Codex, Copilot, Cursor, Gemini
from tests.support.programs import need
from tests.support.sandbox import RUNBOOK

DOC = "docs/deploy.md"
TOP = "".join(RUNBOOK.splitlines(keepends=True)[:5])
NUMBERED = "".join(f"{number:6}\u2192{line}\n" for number, line in enumerate(TOP.splitlines(), 1))
TWO_PAGES = "".join(f"\nStep {number}{' and so on' * 10}.\n" for number in range(100))
ALL, TARGET, NONE = {"Target", "Rollback"}, {"Target"}, set()


def tool(name, given, event="PostToolUse", **more):
    return event, {"tool_name": name, "tool_input": given, **more}


def bash(line, **more):
    return tool("Bash", {"command": line}, **more)


def gemini(name, given, **more):
    return tool(name, given, "AfterTool", **more)


def copilot(name, given, **result):
    return "postToolUse", {"toolName": name, "toolArgs": json.dumps(given), "toolResult": result}


def send(agent, event):
    return agent.hook(event[0], **event[1])


def relied_on(agent):
    """Changes both sections, and says which changes a shim refuses for."""
    agent.project.write(DOC, RUNBOOK.replace("prod-a", "prod-b").replace("undo", "revert"))
    result = agent.run("git push")
    assert result.exit_code in (0, 77)
    return {section for section in ALL if f"{section} (changed)" in result.stderr}


@pytest.mark.parametrize(
    ("kind", "event", "sections"),
    [
        (Claude, tool("Read", {"file_path": DOC}), ALL),
        (Claude, tool("Read", {"file_path": DOC, "offset": 3, "limit": 3}), TARGET),
        (Claude, tool("Read", {"file_path": DOC}, tool_response={"type": "file_unchanged"}), ALL),
        (Claude, tool("Read", {"file_path": DOC}, tool_response=NUMBERED), TARGET),
        (Claude, tool("Read", {"file_path": DOC}, tool_response={"file": {"content": RUNBOOK}}), ALL),
        (Claude, bash(f"cat {DOC}"), ALL),
        (Claude, bash("cat d*/*.md", tool_response={"interrupted": False}), ALL),
        (Claude, bash(f"cat {DOC}", tool_response={"output": TOP}), TARGET),
        (Claude, bash(f"cat {DOC}", tool_response={"stdout": ""}), NONE),
        (Claude, bash(f"cat {DOC}", event="PostToolUseFailure"), NONE),
        (Codex, bash(f"head -n 5 {DOC}"), TARGET),
        (Codex, bash(f"cat {DOC}", tool_response=[{"type": "text", "text": TOP}]), TARGET),
        (Gemini, gemini("read_file", {"file_path": DOC}), ALL),
        (Gemini, gemini("read_file", {"file_path": DOC, "start_line": 5, "end_line": 8}), TARGET),
        (Gemini, gemini("read_file", {"file_path": DOC, "offset": 5, "limit": 4}), {"Rollback"}),
        (
            Gemini,
            gemini("read_file", {"file_path": DOC, "limit": 5}, tool_response={"llmContent": TOP}),
            TARGET,
        ),
        (Gemini, gemini("read_file", {"file_path": DOC}, tool_response={"error": "denied"}), NONE),
        (Gemini, gemini("read_many_files", {"paths": ["docs"]}), ALL),
        (Gemini, gemini("read_many_files", {"include": ["**/*.md"], "exclude": ["docs/**"]}), NONE),
        (
            Gemini,
            gemini("read_many_files", {"include": ["**/*.md"]}, tool_response={"llmContent": TOP}),
            TARGET,
        ),
        (
            Gemini,
            gemini("run_shell_command", {"command": "sed -n 1,5p deploy.md", "directory": "docs"}),
            TARGET,
        ),
        (Cursor, ("afterShellExecution", {"command": f"cat {DOC}"}), ALL),
        (Cursor, tool("Shell", {"command": f"cat {DOC}"}, tool_output=TOP), TARGET),
        (Copilot, copilot("view", {"path": DOC, "view_range": [1, 5]}), TARGET),
        (Copilot, copilot("bash", {"command": f"cat {DOC}"}, resultType="success"), ALL),
        (Copilot, copilot("bash", {"command": f"cat {DOC}"}, resultType="denied"), NONE),
    ],
)
def test_a_read_counts_as_far_as_its_output_or_else_its_range(guarded, kind, event, sections):
    agent = kind(guarded)
    send(agent, event)
    assert relied_on(agent) == sections


@pytest.mark.parametrize(
    ("kind", "event"),
    [
        (Claude, tool("Edit", {"file_path": DOC, "old_string": "prod-a", "new_string": "prod-b"})),
        (Claude, tool("MultiEdit", {"file_path": DOC, "edits": [{"old_string": "-a", "new_string": "-b"}]})),
        (Claude, tool("Write", {"file_path": DOC, "content": RUNBOOK.replace("prod-a", "prod-b")})),
        (Gemini, gemini("replace", {"file_path": DOC, "old_string": "prod-a", "new_string": "prod-b"})),
        (
            Codex,
            tool(
                "apply_patch",
                {
                    "command": f"*** Begin Patch\n*** Update File: {DOC}\n@@\n"
                    "-Deploys go to prod-a first.\n+Deploys go to prod-b first.\n*** End Patch"
                },
            ),
        ),
    ],
)
def test_an_edit_without_a_result_is_the_agents_own(guarded, kind, event):
    agent = kind(guarded).start()
    agent.read(DOC)
    guarded.edit(DOC, "prod-a", "prod-b")
    send(agent, event)
    assert not agent.is_refused()


def test_without_a_cwd_or_a_session_id_the_hooks_environment_has_them(guarded):
    guarded.write("GEMINI.md", "One.\n")
    start = json.dumps({"hook_event_name": "SessionStart", "cwd": ""})
    env = {"KRONICLE_ACTOR": None, "GEMINI_SESSION_ID": "s1", "GEMINI_PROJECT_DIR": guarded.path}
    guarded.sandbox.run("kronicle hook gemini", input=start, **env).ok()
    guarded.write("GEMINI.md", "Two.\n")
    assert Gemini(guarded).is_refused()


def test_a_line_whose_end_has_no_cwd_is_read_from_where_it_began(guarded):
    agent = Cursor(guarded).start()
    agent.hook("beforeShellExecution", command="cat deploy.md", cwd=agent.path("docs"))
    agent.hook("afterShellExecution", command="cat deploy.md", output=RUNBOOK)
    assert relied_on(agent) == ALL


@pytest.mark.parametrize("cwd", ["", "docs"])
def test_a_line_with_a_cd_is_followed_though_no_hook_saw_it_begin(guarded, cwd):
    agent = Claude(guarded)
    send(agent, bash("cd docs && cat deploy.md", cwd=agent.path(cwd)))
    assert relied_on(agent) == ALL


@pytest.mark.parametrize(("old", "new"), [("Deploys go to prod-a first.\n\n", ""), ("prod-a", "deploy")])
def test_an_edit_that_is_hard_to_place_is_still_told_from_anothers(guarded, old, new):
    agent = Claude(guarded).start()
    agent.read(DOC)
    guarded.edit(DOC, "undo", "revert")
    guarded.edit(DOC, old, new)
    send(agent, tool("Edit", {"file_path": DOC, "old_string": old, "new_string": new}))
    refusal = agent.run("git push").stderr
    assert "1 thing" in refusal and "revert" in refusal


def test_a_read_that_is_reported_twice_is_recorded_once(guarded):
    agent, line = Cursor(guarded).start(), "kronicle read --pending"
    agent.read(DOC)
    guarded.write(DOC, RUNBOOK + TWO_PAGES)
    agent.before(line)
    agent.hook("afterShellExecution", command=line)
    send(agent, tool("Shell", {"command": line}))
    assert agent.is_refused()


def test_a_patch_that_failed_is_no_edit(guarded):
    agent = Codex(guarded).start()
    agent.after(f"*** Begin Patch\n*** Add File: {DOC}\n+Mine.\n*** End Patch", "Failed.", "apply_patch")
    assert relied_on(agent) == NONE


@pytest.mark.parametrize("kind", [Claude, Codex, Gemini, Cursor, Copilot])
def test_a_start_without_a_source_counts_the_first_time_only(guarded, kind):
    guarded.write(kind.instructions, "One.\n")
    agent = kind(guarded)
    agent.hook("SessionStart")
    guarded.write(kind.instructions, "Two.\n")
    agent.hook("SessionStart")
    assert agent.run("git push").exit_code == 77


@pytest.mark.parametrize("read_only", [False, True])
def test_a_read_whose_output_is_not_given_is_recorded_a_page_at_a_time(guarded, read_only):
    agent, line = Claude(guarded).start(), "kronicle read --pending"
    agent.read(DOC)
    guarded.write(DOC, RUNBOOK + TWO_PAGES)
    script = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && ' + line
    sandboxed = [need("unshare"), "--map-root-user", "--mount", "sh", "-c", script, guarded.sandbox.data]
    for is_last in (False, True):
        assert (
            "Run the same command again" not in agent.run(sandboxed if read_only else line).stdout
        ) == is_last
        send(agent, bash(line))
        assert agent.run("git push").exit_code == (0 if is_last else 77)
