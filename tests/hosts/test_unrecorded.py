"""A read is recorded whatever goes wrong around it, or the agent is told that it was not."""

import contextlib
import json
import os
import sqlite3
import sys

import pytest

from tests.support.host_payloads import Claude, Codex, Cursor

DEPLOY = "docs/deploy.md"
ACCENTED = "# Déploiement\n\nUse the café’s cluster.\n\nDeploy to prod-a.\n\nAsk Zoë — always.\n\n€\n"
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@pytest.fixture
def store(guarded):
    return next(guarded.sandbox.home.rglob("ledger.sqlite3")).parent


@contextlib.contextmanager
def locked(store):
    with contextlib.closing(sqlite3.connect(store / "ledger.sqlite3", isolation_level=None)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        yield


def hurried(agent):
    agent.env["KRONICLE_SHIM_TIMEOUT"] = "3"
    return agent


def test_a_read_under_a_held_lock_stops_a_shim_later(guarded, store):
    guarded.write(DEPLOY, f"Deploy to prod-a.\n\nUse {TOKEN}.\n")
    agent = hurried(Claude(guarded)).start()
    with locked(store):
        agent.read(DEPLOY)
        [aside] = (store / "unrecorded").iterdir()
        assert TOKEN not in aside.read_text()
    guarded.edit(DEPLOY, "prod-a", "prod-b")
    refused = agent.run("git push")
    assert (refused.exit_code, "prod-a" in refused.stderr, aside.exists()) == (77, True, False)
    agent.read(DEPLOY)
    assert not agent.is_refused()


def test_a_sub_agent_inherits_a_read_that_was_set_aside(guarded, store):
    parent = hurried(Claude(guarded)).start()
    with locked(store):
        parent.read(DEPLOY)
    guarded.edit(DEPLOY, "prod-a", "prod-b")
    assert Claude(guarded, agent="child").is_refused()


def test_a_launch_and_an_edit_under_a_held_lock_are_recorded_in_order(guarded, store):
    guarded.write("CLAUDE.md", "Never push on Friday.\n\nUse tabs.\n")
    with locked(store):
        agent = hurried(Claude(guarded)).start()
        agent.edit("CLAUDE.md", "tabs", "spaces")
    assert not agent.is_refused()
    guarded.edit("CLAUDE.md", "Friday", "Monday")
    assert agent.is_refused()


def test_a_check_that_cannot_record_a_read_says_so_and_refuses_a_change(guarded, store):
    agent = hurried(Claude(guarded)).start()
    with locked(store):
        agent.read(DEPLOY)
        passed = agent.run("git push")
        assert (passed.exit_code, "deploy.md are not recorded yet" in passed.stderr) == (0, True)
        guarded.edit(DEPLOY, "prod-a", "prod-b")
        assert agent.run("git push").exit_code == 77


def test_a_late_read_does_not_undo_a_newer_one(guarded, store):
    agent = hurried(Claude(guarded)).start()
    with locked(store):
        agent.read(DEPLOY)
    guarded.edit(DEPLOY, "prod-a", "prod-b")
    agent.run(f"kronicle read {DEPLOY}").ok()
    assert agent.run("git push").exit_code == 0


def test_a_read_that_cannot_be_set_aside_is_named(guarded, store):
    agent = hurried(Claude(guarded)).start()
    (store / "unrecorded").write_text("")
    with locked(store):
        told = agent.context(agent.read(DEPLOY))
    assert "NOT guarded" in told and DEPLOY in told


@pytest.mark.parametrize("broken", ["env file", "config", "calls", "neighbour"])
def test_reads_are_recorded_whatever_else_fails(guarded, store, broken):
    guarded.write("CLAUDE.md", "Never push on Friday.\n")
    guarded.write(".claude/rules/a.md", "Use tabs.\n")
    guarded.kronicle("setup", "claude", "--doc-folders", "docs,ops").ok()
    config = next(guarded.sandbox.home.rglob("config.json"))
    agent, before = Claude(guarded), config.read_bytes()
    if broken == "config":
        config.write_text("{")
    elif broken == "calls":
        (store / "calls").write_text("")
    elif broken == "neighbour":
        (guarded.path / ".claude/rules/b.md").symlink_to("b.md")
        os.mkfifo(guarded.path / ".claude/rules/c.md")
        (guarded.path / ".claude/rules/d.md").write_bytes(b"@a\0.md")
        (guarded.path / ".claude/rules/e.md").touch(0)
        guarded.write(".claude/settings.json", "{")
        with contextlib.suppress(OSError):
            (guarded.path / os.fsdecode(b".claude/rules/caf\xe9.md")).write_text("Use spaces.\n")
    env = {"CLAUDE_ENV_FILE": str(guarded.path)} if broken == "env file" else {}
    launcher = guarded.sandbox.shims / ".kronicle/launch.py"
    response = {"type": "text", "file": {"content": agent.text(DEPLOY)}}
    read = {"tool_name": "Read", "tool_input": {"file_path": agent.path(DEPLOY)}, "tool_response": response}
    for payload in (agent.payload("SessionStart", source="startup"), agent.payload("PostToolUse", **read)):
        command = [sys.executable, "-I", "-S", str(launcher), "hook", "claude"]
        done = guarded.run(command, input=json.dumps(payload), **agent.env, **env).ok()
        assert done.stderr == "" or broken != "neighbour"
    config.write_bytes(before)
    guarded.edit("CLAUDE.md", "Friday", "Monday")
    guarded.edit(DEPLOY, "prod-a", "prod-b")
    refused = agent.run("git push").stderr
    assert "Monday" in refused and "prod-b" in refused


@pytest.mark.parametrize("tool", ["read", "shell"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-be", "utf-32"])
def test_a_file_that_the_host_misreads_is_guarded_whole(guarded, encoding, tool):
    data = ACCENTED.replace("\n", "\r\n").encode(encoding)
    (guarded.path / DEPLOY).write_bytes(data)
    agent, shown = Claude(guarded), data.decode(errors="replace")
    if tool == "read":
        agent.read(DEPLOY, text=shown)
    else:
        agent.after(f"cat {DEPLOY}", shown)
    assert agent.run("git push").exit_code == 0
    (guarded.path / DEPLOY).write_bytes((ACCENTED.replace("always", "never") + "\nAdded.\n").encode(encoding))
    refused = agent.run("git push").stderr
    assert "never" in refused and "Added" in refused


@pytest.mark.parametrize("line", ["cat", "cat -n", "grep -n ''"])
@pytest.mark.parametrize("start", ["\ufeff", "\x1b[32mok\x1b[0m\n\x1b[0m\n\n"], ids=["mark", "colours"])
def test_a_file_with_characters_that_do_not_show_is_guarded_whole(guarded, start, line):
    guarded.write(DEPLOY, start + ACCENTED)
    agent = Claude(guarded)
    agent.shell(f"{line} {DEPLOY}").ok()
    guarded.write(DEPLOY, start + ACCENTED + "\nAdded.\n")
    assert "Added" in agent.run("git push").stderr


@pytest.mark.parametrize("end", ["", "\nRead the current text, then run it again:\n"], ids=["cut", "whole"])
def test_a_runbook_that_quotes_a_refusal_is_guarded_whole(guarded, end):
    refusal = f"kronicle: did NOT run `git push`: 1 thing you relied on has changed.\n\na.md (changed)\n{end}"
    guarded.write(DEPLOY, f"If you see this, stop and read:\n\n```\n{refusal}```\n\nDeploy to prod-a.\n")
    agent = Claude(guarded)
    agent.shell(f"cat {DEPLOY}").ok()
    assert not agent.is_refused()
    guarded.edit(DEPLOY, "prod-a.\n", "prod-b.\n\nAdded.\n")
    refused = agent.run("git push").stderr
    assert "prod-b" in refused and "Added" in refused


@pytest.mark.parametrize(
    ("name", "data", "why"),
    [
        (b"docs/nul.md", b"Deploy\0 to prod-a.\n", "is binary"),
        (b"docs/big.md", b"x" * 80 + b"\n", "is too large"),
        (b"docs/caf\xe9.md", b"Deploy.\n", "has a name that is not UTF-8"),
    ],
)
def test_a_file_that_cannot_be_guarded_is_named(guarded, name, data, why):
    try:
        (guarded.path / os.fsdecode(name)).write_bytes(data * (220_000 if "large" in why else 1))
    except (OSError, UnicodeError):
        pytest.skip("this file system has no such names")
    claude, codex, spelt = Claude(guarded), Codex(guarded), name.decode(errors="replace")
    assert f"{spelt} {why}" in claude.context(claude.read(spelt, text="Deploy"))
    assert why in codex.context(codex.after("cat docs/*.md", "Deploy"))


@pytest.mark.parametrize("host", [Claude, Cursor])
def test_an_instruction_file_that_cannot_be_guarded_is_named_once(guarded, host):
    agent = host(guarded)
    (guarded.path / agent.instructions).write_bytes(b"Never push\0 on Friday.\n")
    answers = [agent.hook("SessionStart", source="startup"), agent.after("ls", ""), agent.after("ls", "")]
    assert json.dumps(answers).count(f"{agent.instructions} is binary") == 1


def test_a_notice_stops_at_what_it_can_print(guarded):
    agent, names = Claude(guarded), [f"docs/many/{number}.md" for number in range(130)]
    for name in names:
        guarded.write(name, "Deploy to prod-a.\n")
    agent.after("cat docs/many/*.md", "Deploy to prod-a.\n")
    for name in names:
        guarded.write(name, "Deploy to prod-b.\n")
    assert "30 more documents differ" in agent.context(agent.before("ls"))
    assert agent.context(agent.before("ls")) == ""
    assert "30 more documents differ" in agent.refusal(agent.before("git push"))
