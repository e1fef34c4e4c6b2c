"""What every host has in common."""

import json
import os
import sqlite3

import pytest

from tests.support.host_payloads import AGENTS, Claude, Copilot, Cursor, Gemini

TARGET, ROLLBACK = "Deploys go to prod-a first.", "Run `deploy undo`."


@pytest.mark.parametrize(
    ("kind", "via"), [*((kind, None) for kind in AGENTS), (Cursor, "claude"), (Copilot, "claude")]
)
def test_a_changed_instruction_file_is_told_once_and_refused_until_it_is_read(guarded, kind, via):
    guarded.write(kind.instructions, "Push to main.\n")
    agent = kind(guarded, via=via).start()
    guarded.write(kind.instructions, "Push to staging.\n")
    assert "{+staging" in agent.context(agent.after("ls", ""))
    assert agent.context(agent.after("ls", "")) == ""
    assert agent.shell("git status").exit_code == 0
    denied = agent.shell("cd docs && git push")
    assert denied.exit_code is None
    assert denied.stderr.startswith("kronicle: did NOT run `cd docs && git push`")
    assert "{+staging" in denied.stderr
    guarded.write("finish.sh", "git push\n")
    assert agent.shell("sh finish.sh").exit_code == 77
    agent.shell(denied.stderr.splitlines()[-1]).ok()
    agent.shell("git push").ok()


@pytest.mark.parametrize("kind", AGENTS)
def test_a_partial_read_covers_only_the_blocks_shown(guarded, kind):
    agent = kind(guarded).start()
    agent.read("docs/deploy.md", 3, 5)
    guarded.edit("docs/deploy.md", "undo", "revert")
    assert not agent.is_refused()
    guarded.edit("docs/deploy.md", "prod-a", "prod-b")
    agent.read("docs/deploy.md", 7, 9)
    assert agent.is_refused()
    agent.read("docs/deploy.md")
    assert not agent.is_refused()


@pytest.mark.parametrize("kind", AGENTS)
def test_its_own_edit_is_not_pending_but_anothers_in_the_same_file_is(guarded, kind):
    agent = kind(guarded).start()
    agent.read("docs/deploy.md")
    agent.edit("docs/deploy.md", TARGET, "Deploys go to prod-b first.")
    assert not agent.is_refused()
    guarded.edit("docs/deploy.md", ROLLBACK, "Page the owner.")
    agent.edit("docs/deploy.md", "Deploys go to prod-b first.", "Deploys go to prod-c first.")
    refusal = agent.shell("git push").stderr
    assert "1 thing" in refusal and "Page" in refusal and "prod-c" not in refusal


def test_a_second_change_is_told_without_the_first(guarded):
    agent = Claude(guarded).start()
    agent.read("docs/deploy.md")
    guarded.edit("docs/deploy.md", "prod-a", "prod-b")
    assert "prod-b" in agent.context(agent.before("ls"))
    guarded.edit("docs/deploy.md", "undo", "revert")
    told = agent.context(agent.after("ls", ""))
    assert "revert" in told and "prod-b" not in told


def test_the_hook_and_the_shim_give_the_same_refusal(guarded):
    agent = Claude(guarded).start()
    agent.read("docs/deploy.md")
    guarded.edit("docs/deploy.md", "prod-a", "prod-b")
    assert agent.shell("git push").stderr == agent.run("git push").stderr


@pytest.mark.parametrize(
    ("line", "denied"),
    [
        ("FOO=1 sudo /usr/bin/git -C . push origin main", True),
        ("bash -lc 'terraform apply'", True),
        ('git push origin "$BRANCH"', True),
        ("git commit -m 'git push' && echo terraform apply", False),
        ("cat <<EOF\ngit push\nEOF", False),
        ("git $VERB", False),
        ("git -C ../other push", False),
        ("make test", False),
    ],
)
def test_only_a_plainly_world_changing_command_in_this_project_is_denied(guarded, line, denied):
    guarded.sandbox.project("other")
    agent = Claude(guarded).start()
    agent.read("docs/deploy.md")
    guarded.edit("docs/deploy.md", "prod-a", "prod-b")
    assert bool(agent.refusal(agent.before(line))) == denied


def test_in_warn_mode_the_model_is_told_and_nothing_is_denied(guarded):
    guarded.kronicle("shim", "install", "--mode", "warn").ok()
    agent = Claude(guarded).start()
    agent.read("docs/deploy.md")
    guarded.edit("docs/deploy.md", "prod-a", "prod-b")
    answer = agent.before("git push")
    assert not agent.refusal(answer) and agent.context(answer).count("{+prod-b") == 1


def test_a_damaged_store_denies_a_push_and_nothing_else(guarded):
    agent = Claude(guarded).start()
    (guarded.sandbox.data / "ledger.sqlite3").write_bytes(b"x" * 5000)
    for line, denied in [("git push", True), ("git status", False)]:
        payload = agent.payload("PreToolUse", tool_name="Bash", tool_input={"command": line})
        result = guarded.kronicle("hook", "claude", input=json.dumps(payload), **agent.env).ok()
        assert ('"deny"' in result.stdout) == denied


def test_a_locked_store_does_not_hold_the_host_up(guarded):
    agent = Claude(guarded)
    writer = sqlite3.connect(guarded.sandbox.data / "ledger.sqlite3")
    writer.execute("BEGIN IMMEDIATE")
    payload = json.dumps(agent.payload("SessionStart", source="startup"))
    result = guarded.kronicle("hook", "claude", input=payload, KRONICLE_SHIM_TIMEOUT="4").ok()
    writer.close()
    assert (result.stderr, len(list((guarded.sandbox.data / "unrecorded").iterdir()))) == ("", 1)


@pytest.mark.parametrize(
    "text", ["", "[1]", '{"a": ', "[" * 100_000, '{"hook_event_name": "SessionStart"}'], ids=range(5)
)
def test_bad_input_is_logged_and_exits_0(guarded, text):
    result = guarded.kronicle("hook", "claude", input=text, KRONICLE_ACTOR=None).ok()
    assert result.stdout == "" and result.stderr.count("\n") == 1
    assert "hook claude failed" in guarded.kronicle("shim", "log", "--json").ok().stdout


def test_a_check_that_runs_out_of_time_follows_the_installed_policy(guarded):
    guarded.kronicle("shim", "install", "--on-timeout", "deny").ok()
    child = Claude(guarded, agent="a1")  # Its first call has to write, and so waits for the lock.
    child.env["KRONICLE_SHIM_TIMEOUT"] = "2"
    writer = sqlite3.connect(guarded.sandbox.data / "ledger.sqlite3")
    writer.execute("BEGIN IMMEDIATE")
    refusal = child.refusal(child.before("git push"))
    writer.close()
    assert "TIMED OUT" in refusal


@pytest.mark.parametrize(
    ("start", "end", "answer"),
    [("", "", '"deny"'), ("\ufeff" * 3, "\r\n", '"deny"'), ('{"a":', "", "no answer in 2 s")],
    ids=["plain", "byte-order marks", "never whole"],
)
def test_it_answers_a_host_that_keeps_the_pipe_open(guarded, stale, start, end, answer):
    payload = stale.payload("PreToolUse", tool_name="Bash", tool_input={"command": "git push"})
    os.mkfifo(pipe := guarded.sandbox.root / "pipe")
    with open(pipe, "r+b", buffering=0) as writer:
        writer.write((start + json.dumps(payload) + end).encode())
        timeout = "2" if "no answer" in answer else "20"
        result = stale.run(f"kronicle hook claude < {pipe}", KRONICLE_SHIM_TIMEOUT=timeout).ok()
    assert answer in result.stdout + result.stderr


def test_gemini_is_told_of_angle_brackets_in_a_form_that_it_does_not_escape(guarded):
    agent = Gemini(guarded).start()
    agent.read("docs/deploy.md")
    guarded.edit("docs/deploy.md", "prod-a", "<prod-b>")
    told = agent.context(agent.after("ls", ""))
    assert "\uff1cprod-b\uff1e" in told and "ASCII angle brackets" in told and not set("<>") & set(told)


@pytest.mark.parametrize("kind", AGENTS)
def test_a_resumed_session_hears_of_a_change_at_its_start(guarded, kind):
    agent = kind(guarded).start()
    agent.read("docs/deploy.md")
    guarded.edit("docs/deploy.md", "prod-a", "prod-b")
    assert "{+prod-b" in agent.context(agent.hook("SessionStart", source="resume"))


def test_a_copilot_sub_agent_answers_for_what_it_was_given_at_any_depth(guarded):
    parent = Copilot(guarded).start()
    parent.read("docs/deploy.md")
    guarded.edit("docs/deploy.md", "prod-a", "prod-b")
    child = parent.delegate("a1")
    grandchild = child.delegate("a2")
    assert grandchild.is_refused()
    grandchild.read("docs/deploy.md")
    assert [agent.is_refused() for agent in (grandchild, child, parent)] == [False, True, True]


def test_a_broken_config_loses_no_read(guarded):
    agent = Claude(guarded).start()
    config = guarded.sandbox.home / ".config/kronicle/config.json"
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text("{")
    agent.read("docs/deploy.md")
    config.unlink()
    guarded.edit("docs/deploy.md", "prod-a", "prod-b")
    assert agent.is_refused()


def test_hooks_work_before_any_shim_is_installed(project):
    project.write("CLAUDE.md", "One.\n")
    agent = Claude(project).start()
    project.write("CLAUDE.md", "Two.\n")
    assert agent.is_refused()


def test_a_store_that_is_gone_is_not_replaced_by_a_hook_or_by_run(guarded):
    agent = Claude(guarded).start()
    for path in guarded.sandbox.data.glob("ledger.sqlite3*"):
        path.unlink()
    start = json.dumps(agent.payload("SessionStart", source="startup"))
    assert "is gone" in guarded.kronicle("hook", "claude", input=start, **agent.env).ok().stderr
    assert "is gone" in guarded.kronicle("run", "--", "true").stderr
    assert agent.run("git push").exit_code == 77


def test_a_secret_in_a_command_or_a_document_is_not_kept(guarded):
    token = "ghp_" + "a1B2c3" * 6
    guarded.write("docs/keys.md", f"Use {token} here.\n")
    agent = Claude(guarded).start()
    agent.read("docs/keys.md")
    agent.edit("docs/keys.md", "here", "there")
    assert not agent.refusal(agent.before(f"git push https://me:{token}@example.invalid/x"))
    stored = (path.read_bytes() for path in guarded.sandbox.data.rglob("*") if path.is_file())
    assert not any(token.encode() in data for data in stored)
