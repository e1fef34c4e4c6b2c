"""Launch, resume, sub-agents, and who a shell belongs to."""

import os

import pytest

from kronicle_shims.front import calls, identity
from kronicle_shims.gate.context import Context
from kronicle_shims.health import shell
from kronicle_shims.hosts.loading.launch import launch_of
from kronicle_shims.store.workspace import Workspace
from tests.support.host_payloads import AGENTS, Claude, Codex, Copilot, Cursor, Gemini


def gone_stale(kind, project, **options):
    project.write(kind.instructions, "One.\n")
    agent = kind(project, **options).start()
    project.write(kind.instructions, "Two.\n")
    return agent


@pytest.mark.parametrize(
    ("kind", "source", "refreshed"),
    [
        (Claude, "resume", False),
        (Claude, "compact", True),
        (Codex, "compact", False),
        (Gemini, "resume", False),
    ],
)
def test_only_a_real_reload_refreshes_the_instructions(guarded, kind, source, refreshed):
    agent = gone_stale(kind, guarded)
    agent.start(source)
    agent.hook("InstructionsLoaded", file_path=agent.path(kind.instructions), load_reason="session_start")
    assert agent.is_refused() != refreshed


def test_compaction_does_not_refresh_a_runbook(guarded):
    agent = Claude(guarded).start()
    agent.read("docs/deploy.md")
    guarded.edit("docs/deploy.md", "prod-a", "prod-b")
    assert agent.start("compact").is_refused()


@pytest.mark.parametrize(
    ("kind", "name", "pending"),
    [
        (Claude, "CLAUDE.local.md", True),
        (Claude, ".claude/rules/new/rule.md", True),
        (Claude, "../home/.claude/CLAUDE.md", True),
        (Claude, "AGENTS.md", False),
        (Claude, "app/CLAUDE.md", False),
        (Codex, "AGENTS.override.md", True),
        (Codex, "CLAUDE.md", False),
    ],
)
def test_a_new_file_is_pending_if_this_host_would_load_it(guarded, kind, name, pending):
    guarded.write(kind.instructions, "One.\n")
    guarded.write(".claude/rules/lazy.md", "---\npaths: ['app/**']\n---\nNot loaded yet.\n")
    agent = kind(guarded).start()
    guarded.write(name, "No releases.\n")
    assert agent.is_refused() == pending


def test_a_new_rule_for_certain_paths_is_pending_only_once_it_applies_to_all(guarded):
    agent = Claude(guarded).start()
    guarded.write(".claude/rules/app.md", "---\npaths:\n  - app/**\n---\nNo releases.\n")
    assert not agent.is_refused()
    guarded.write(".claude/rules/app.md", "No releases.\n")
    assert agent.is_refused()


def test_what_codex_leaves_out_is_not_relied_on(guarded):
    guarded.write("../home/.codex/config.toml", "project_doc_max_bytes = 8\n")
    guarded.write("AGENTS.override.md", "One.\n\nPast the limit.\n")
    guarded.write("AGENTS.md", "Hidden.\n")
    agent = Codex(guarded).start()
    guarded.write("AGENTS.md", "Changed.\n")
    guarded.edit("AGENTS.override.md", "Past", "Beyond")
    assert not agent.is_refused()
    guarded.edit("AGENTS.override.md", "One", "Two")
    assert agent.is_refused()


def test_every_project_in_a_cursor_window_has_its_instructions_loaded(guarded):
    other = guarded.sandbox.project("other")
    other.write("AGENTS.md", "One.\n")
    agent = Cursor(guarded).start(workspace_roots=[str(guarded.path), str(other.path)])
    other.write("AGENTS.md", "Two.\n")
    assert not agent.is_refused()
    assert agent.refusal(agent.before("git -C ../other push"))


def test_a_link_and_its_target_are_one_document(guarded):
    guarded.write("AGENTS.md", "One.\n")
    (guarded.path / "CLAUDE.md").symlink_to("AGENTS.md")
    agent = Claude(guarded).start()
    guarded.write("AGENTS.md", "Two.\n")
    assert "1 thing" in agent.shell("git push").stderr
    agent.read("AGENTS.md")
    assert not agent.is_refused()


def test_a_users_file_in_a_repository_of_dotfiles_still_blocks(guarded):
    guarded.run("git init -q ~").ok()
    guarded.write("../home/.claude/CLAUDE.md", "One.\n")
    agent = Claude(guarded).start()
    guarded.write("../home/.claude/CLAUDE.md", "Two.\n")
    assert agent.is_refused()


def test_auto_memory_only_warns(guarded):
    folder = "".join(c if c.isalnum() else "-" for c in str(guarded.path))
    memory = guarded.write(f"../home/.claude/projects/{folder}/memory/MEMORY.md", "One.\n")
    agent = Claude(guarded).start()
    memory.write_text("Two.\n")
    assert "MEMORY.md changed" in agent.shell("git push").ok().stderr


@pytest.mark.parametrize(
    ("host", "loaded"),
    [
        ("cursor", {"AGENTS.md", "CLAUDE.md", ".cursor/rules/always.mdc"}),
        (
            "copilot",
            {
                "AGENTS.md",
                "CLAUDE.md",
                "GEMINI.md",
                "imported.md",
                ".github/instructions/all.instructions.md",
            },
        ),
    ],
)
def test_cursor_and_copilot_load_what_their_documentation_says(project, host, loaded):
    for name in ("CLAUDE.md", "imported.md", "ignored.md", ".cursor/rules/plain.md"):
        project.write(name, "Text.\n")
    project.write("AGENTS.md", "@imported.md\n")
    project.write("GEMINI.md", "@ignored.md\n")
    project.write(".cursor/rules/always.mdc", "---\nalwaysApply: true\n---\nText.\n")
    project.write(".cursor/rules/some.mdc", "---\nglobs: *.py\nalwaysApply: false\n---\nText.\n")
    project.write(".github/instructions/all.instructions.md", '---\napplyTo: "**"\n---\nText.\n')
    project.write(".github/instructions/py.instructions.md", '---\napplyTo: "**/*.py"\n---\nText.\n')
    assert {
        os.path.relpath(path, project.path) for path in launch_of(host, str(project.path)).project
    } == loaded


@pytest.mark.parametrize("kind", AGENTS)
def test_two_windows_are_two_actors(guarded, kind):
    old = gone_stale(kind, guarded, session="old")
    new = kind(guarded, session="new").start()
    guarded.write("finish.sh", "git push\n")
    assert [agent.shell("sh finish.sh").exit_code for agent in (new, old, new)] == [0, 77, 0]


def test_a_shell_that_could_be_either_window_answers_for_both(guarded):
    old = gone_stale(Gemini, guarded, session="old")
    new = Gemini(guarded, session="new").start()
    for agent in (old, new):
        agent.before("sh finish.sh")
    assert new.run("git push").exit_code == 77
    new.shell("git push").ok()


@pytest.mark.parametrize(
    ("kind", "env"),
    [
        (Cursor, {"CURSOR_CONVERSATION_ID": "other"}),
        (Copilot, {"COPILOT_AGENT_SESSION_ID": "other"}),
        (Codex, {"CODEX_THREAD_ID": "other", "CODEX_SESSION_ID": None}),
    ],
)
def test_a_shell_whose_id_no_hook_has_heard_is_the_agent_whose_call_is_running(guarded, kind, env):
    agent = gone_stale(kind, guarded)
    agent.before("sh finish.sh")
    assert agent.run("git push", **env).exit_code == 77
    kind(guarded, session="other").start()
    agent.run("git push", **env).ok()


def test_an_ended_session_blocks_nobody_until_it_is_resumed(guarded):
    agent = gone_stale(Gemini, guarded)
    assert agent.run("git push").exit_code == 77
    agent.end()
    agent.run("git push").ok()
    assert agent.start("resume").run("git push").exit_code == 77


@pytest.mark.parametrize("kind", [Claude, Codex])
def test_a_sub_agent_inherits_its_parents_reads_and_clears_only_its_own(guarded, kind):
    parent = kind(guarded).start()
    parent.read("docs/deploy.md")
    guarded.edit("docs/deploy.md", "prod-a", "prod-b")
    child = kind(guarded, agent="a1").start()
    assert child.is_refused()
    child.shell("kronicle read --pending").ok()
    child.shell("git push").ok()
    child.end()
    assert parent.run("git push").exit_code == 77


def test_a_sub_agent_whose_start_went_unreported_inherits_too(guarded):
    gone_stale(Claude, guarded)
    assert Claude(guarded, agent="a1").is_refused()


def test_an_mcp_server_follows_its_host_through_a_clear(tmp_path):
    call = calls.Call("claude:new")
    call.tools, call.host_pid, call.started = [calls.MCP], os.getppid(), 1 << 50
    env = {"CLAUDE_CODE_SESSION_ID": "old"}

    def actor():
        calls.save(str(tmp_path), call)
        return identity.identify(env, terminal=False, data_dir=str(tmp_path), tool=calls.MCP).actor_id

    assert actor() == "claude:new"
    call.host_pid = -1  # Another window's.
    assert actor() == "claude:old"


def test_health_says_which_layers_are_live(guarded, monkeypatch):
    agent = Claude(guarded)
    for name, value in {**guarded.sandbox.env, **agent.shell_env(), "KRONICLE_ACTOR": ""}.items():
        monkeypatch.setenv(name, value)

    def found():
        with Workspace(str(guarded.sandbox.data), read_only=True) as workspace:
            return {
                finding.check: finding
                for finding in shell.findings(
                    workspace, Context(str(guarded.path), data_dir=workspace.data_dir)
                )
            }

    before = found()
    assert {name for name in before if before[name].status == "warn"} == {
        "reads",
        "pre-push-layer",
        "host-hook-layer",
    }
    assert "No reads recorded" in before["reads"].message
    guarded.kronicle("shim", "install", "--git-hook").ok()
    agent.start().read("docs/deploy.md")
    after = found()
    assert {finding.status for finding in after.values()} == {"ok"}
    assert "claude:s1" in after["actor"].message and "last fired" in after["host-hook-layer"].message
    monkeypatch.setenv("PATH", f"{guarded.sandbox.bin}:/usr/bin")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", "core.hooksPath")
    assert {name for name, finding in found().items() if finding.status == "warn"} == {
        "shim-layer",
        "pre-push-layer",
    }


def test_doctor_in_a_shell_without_an_id_reports_on_the_sessions_that_it_could_be(guarded):
    report = gone_stale(Gemini, guarded).run("kronicle doctor").stdout
    assert "a gemini hook last fired" in report and "No reads recorded" not in report


def test_put_from_instructions_tracks_files_and_clears_nobody(guarded):
    agent = gone_stale(Claude, guarded)
    guarded.write("app/CLAUDE.md", "Nested.\n")
    guarded.write("app/main.py", "pass\n")
    for name, expected in [("app/main.py", 1), ("app/CLAUDE.md", 2)]:
        payload = f'{{"tool_input": {{"file_path": "{name}"}}}}'
        put = agent.run("kronicle put --from-instructions --stdin-hook --json", input=payload).ok()
        assert len(put.json["documents"]) == expected
    assert agent.is_refused()
    assert agent.run("kronicle put --from-instructions --stdin-hook", input="{").exit_code == 2
