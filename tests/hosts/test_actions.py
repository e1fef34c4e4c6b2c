"""What the before-tool hook checks besides the shimmed tools: other programs, scripts and MCP calls."""

import json

import pytest

from tests.support.host_payloads import AGENTS, Claude, Codex, Copilot, Cursor, Gemini, OpenCode, Qwen


def call(agent, server, tool):
    """The refusal of an MCP call, as the agent's host reports the call."""
    given = {"tool_input": {"text": "hunter2"}}
    context = {"server_name": server, "tool_name": tool}
    name, fields = {
        **dict.fromkeys(
            (Claude, Codex, Qwen), ("PreToolUse", {"tool_name": f"mcp__{server}__{tool}", **given})
        ),
        Gemini: ("BeforeTool", {"tool_name": f"mcp_{server}_{tool}", "mcp_context": context, **given}),
        Cursor: ("beforeMCPExecution", {"tool_name": tool, "mcp_server_name": server, "command": "git push"}),
        Copilot: ("preToolUse", {"toolName": f"{server}-{tool}", "toolArgs": given["tool_input"]}),
        OpenCode: ("before", {"tool_name": f"{server}_{tool}", **given}),
    }[type(agent)]
    return agent.refusal(agent.hook(name, **fields))


def denied(agent, *lines):
    return [line for line in lines if agent.refusal(agent.before(line))]


def install(project, *flags):
    project.kronicle("shim", "install", *flags).ok()


def freeze(project, *flags):
    project.kronicle("freeze", "--reason", "audit", *flags).ok()


@pytest.mark.parametrize("kind", AGENTS)
def test_an_mcp_write_is_refused_and_logged_until_the_change_is_read(guarded, kind):
    agent = kind(guarded).start()
    agent.read("docs/deploy.md")
    guarded.edit("docs/deploy.md", "prod-a", "prod-b")
    refusal = call(agent, "wiki", "putPage")
    assert refusal.startswith("kronicle: did NOT run `mcp:wiki/putPage`") and "{+prod-b" in refusal
    assert [call(agent, "wiki", "getPage"), call(agent, "filesystem", "write_file")] == ["", ""]
    agent.read("docs/deploy.md")
    assert call(agent, "wiki", "putPage") == ""
    log = guarded.kronicle("shim", "log", "--json").ok().stdout
    assert (log.count("mcp:wiki/putPage"), "getPage" in log, "hunter2" in log) == (2, False, False)


def test_what_a_shell_gets_on_stdin_is_checked(stale):
    world = (
        "bash < deploy.sh",
        "cat release.sh | sh",
        "sh -s deploy < run.sh",
        "bash <<'E'\n/usr/bin/git push\nE",
    )
    local = (
        "bash < lint.sh",
        "bash -n < deploy.sh",
        "echo git push --dry-run | sh",
        "cat deploy.sh | wc",
        "cat <<'E'\ngit push\nE",
    )
    assert denied(stale, *world, *local) == list(world)


def test_what_is_unsure_is_refused_when_stale_but_frozen_only_by_name(guarded, stale):
    install(guarded, "--unknown", "check")

    def refused():
        return [bool(call(stale, "wiki", "frobnicate")), bool(denied(stale, "./mystery"))]

    assert refused() == [True, True]
    assert denied(stale, "kronicle read --pending", "sed -n 1p a | sort", "git status") == []
    freeze(guarded)
    assert "{+prod-b" in call(stale, "wiki", "frobnicate")
    stale.read("docs/deploy.md")
    assert refused() == [False, False]
    freeze(guarded, "--commands", "mcp:wiki,mystery")
    assert refused() == [True, True]


def test_a_freeze_can_name_mcp_tools_and_an_approval_lets_one_call_through(guarded):
    agent = Claude(guarded).start()
    assert (
        guarded.kronicle("freeze", "--reason", "audit", "--commands", "mcp:my-wiki/put_*").ok().stderr == ""
    )
    assert [call(agent, "my-wiki", "delete_page"), denied(agent, "git push")] == ["", []]
    guarded.kronicle("approve", "--operator", "--actor", "claude:s1", "mcp:my-wiki/put_page").ok()
    servers = ("my-wiki", "my_wiki", "my-wiki")
    tools = ("put_file", "put_page", "put_page")
    assert ["frozen" in call(agent, *names) for names in zip(servers, tools, strict=True)] == [
        True,
        False,
        True,
    ]
    assert "audit" in guarded.kronicle("why").ok().stdout


def test_a_commands_approval_holds_behind_a_launcher(guarded):
    agent = Claude(guarded).start()
    launcher = guarded.sandbox.bin / "rtk"
    launcher.write_text('#!/bin/sh\nexec "$@"\n')
    launcher.chmod(0o755)
    freeze(guarded)
    guarded.kronicle("approve", "--operator", "--actor", "claude:s1", "git", "push").ok()
    assert [agent.shell("rtk git push").exit_code for _ in range(2)] == [0, None]


def test_the_hook_checks_tools_launchers_and_scripts_that_have_no_shim(stale):
    world = ["gh pr merge 1", "ls && npx wrangler deploy", './deploy.sh "$ENV"', "cat x | ssh web-1 'rm a'"]
    world += ["echo $(aws s3 rm s3://a/b)", "ls\ngem push a.gem"]
    local = ["gh pr view 1", "cat deploy.sh", "mkdir release", "./mystery", "echo 'a; git push'"]
    assert denied(stale, *world, *local) == world


def test_the_installs_phrases_add_and_exempt(guarded, stale):
    flags = ["--world", "./rotate.sh,mcp:wiki/get_*", "--local", "wrangler deploy,mcp:notes", "--add", "sed"]
    install(guarded, *flags)
    lines = ["bash rotate.sh", "sed p a", "npx wrangler deploy", "wrangler delete"]
    assert denied(stale, *lines) == ["bash rotate.sh", "sed p a", "wrangler delete"]
    assert [bool(call(stale, "wiki", "get_page")), call(stale, "notes", "put_page")] == [True, ""]


def test_a_repository_adds_phrases_for_itself_alone(guarded, stale):
    guarded.write(".kronicle.toml", 'world = [  # "a"\n  "make sync",\n  \'./rotate.sh\', "mcp:wiki",\n]\n')
    guarded.sandbox.project("other")
    lines = ["cd docs && make sync", "./rotate.sh", "make lint", "cd ../other && ./rotate.sh"]
    assert denied(stale, *lines) == lines[:2]
    assert call(stale, "wiki", "get_page")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('local = ["git push"]', "--local"),
        ('world = "make sync"', "list of phrases"),
        ('world = ["make \\u0073ync"]', "without escapes"),
        ('world = ["kronicle read"]', "needs in order to read"),
        ('world = ["mcp__wiki__put"]', "mcp:SERVER/TOOL"),
    ],
)
def test_a_repository_cannot_exempt_a_command_or_stop_a_read(guarded, stale, text, cause):
    guarded.write(".kronicle.toml", text)
    assert cause in stale.refusal(stale.before("git push"))
    assert denied(stale, "kronicle read --pending") == []


def test_a_cursor_call_that_names_no_server_is_left_to_the_hook_that_does(guarded):
    agent = Cursor(guarded, via="claude").start()
    freeze(guarded)

    def refusal():
        return agent.refusal(agent.hook("preToolUse", tool_name="MCP:put_page", tool_input={}))

    assert "`mcp:unknown/put_page`" in refusal()
    guarded.kronicle("setup", "cursor").ok()
    assert refusal() == ""


@pytest.mark.parametrize(
    ("host", "name", "new", "old"),
    [
        ("claude", ".claude/settings.json", "mcp__.*", "mcp__kronicle__.*"),
        ("codex", ".codex/hooks.json", "mcp__.*", "mcp__kronicle__.*"),
        ("gemini", ".gemini/settings.json", "mcp_.*", "mcp_kronicle_.*"),
        ("cursor", ".cursor/hooks.json", "beforeMCPExecution", "stop"),
    ],
)
def test_hooks_that_get_no_mcp_calls_are_reported_and_not_counted_on(guarded, host, name, new, old):
    def hosts():
        return guarded.kronicle("shim", "explain", "--json", "mcp:wiki/put_page").ok().json["hosts"]

    guarded.kronicle("setup", host).ok()
    assert hosts() == [host]
    path = guarded.sandbox.home / name
    path.write_text(path.read_text().replace(new, old))
    assert hosts() == []
    assert "Unguarded: calls of MCP tools" in json.dumps(guarded.kronicle("doctor", "--json").json)
