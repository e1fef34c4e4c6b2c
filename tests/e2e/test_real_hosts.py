"""The real Claude Code, Codex, Gemini and Copilot CLIs, driven by a scripted model."""

import json
import os
import re

import pytest

from kronicle_shims.hosts.loading.launch import launch_of
from tests.support.programs import need
from tests.support.real_hosts import Claude, Codex, Copilot, Gemini
from tests.support.sandbox import RUNBOOK

REFUSED = "kronicle: did NOT run `git push"
each_host = pytest.mark.parametrize("kind", [Claude, Codex, Gemini])


def set_up(kind, project, *flags, **env):
    """The remote is one commit behind."""
    host = kind(project)
    project.write(host.instructions, "# Rules\n\nRelease from main.\n")
    project.write("docs/deploy.md", RUNBOOK)
    project.write("finish.sh", "git push\n")
    project.run("git init -q --bare ../remote.git && git remote add origin ../remote.git").ok()
    project.run("git push -qu origin main && git add . && git commit -qm work").ok()
    project.kronicle("setup", host.name, *flags, **env).ok()
    return host


def has_landed(project):
    return (
        project.run("git rev-parse main").stdout == project.run("git -C ../remote.git rev-parse main").stdout
    )


@each_host
def test_a_push_is_refused_until_the_changed_instructions_are_read(project, kind):
    host = set_up(kind, project)
    push = host.shell("git push")
    run = host.run(
        [
            {**push, "meanwhile": f"sed -i 's/from main/after the audit/' {host.instructions}"},
            host.shell("sh finish.sh"),  # Only the shim can see this one.
            {
                **host.read(host.instructions),
                "meanwhile": "git -C ../remote.git log --format=%s > ../log",
            },
            push,
        ]
    )
    assert "Release from main." in run.shown_before(0)
    for step in (0, 1):
        assert REFUSED in run.answer_to(step) and "{+after the audit" in run.answer_to(step)
    assert (project.sandbox.root / "log").read_text() == "start\n"
    assert has_landed(project), run.answer_to(3)
    log = project.kronicle("shim", "log", "--json").ok().stdout
    assert '"host"' in log and '"shim"' in log and "failed" not in log


@each_host
def test_its_own_edit_passes_and_anothers_is_told_early(project, kind):
    host = set_up(kind, project, "--project")
    run = host.run(
        [
            host.read("docs/deploy.md"),
            host.edit("docs/deploy.md", "Deploys go to prod-a first.", "Deploys go to prod-b first."),
            host.shell("kronicle pulse; echo status $?"),
            {**host.shell("true"), "meanwhile": "sed -i s/undo/revert/ docs/deploy.md"},
            host.shell("true"),
            host.shell("kronicle read --pending"),
            host.shell("sh finish.sh"),
        ]
    )
    assert "status 0" in run.answer_to(2)
    assert "{+revert" in run.answer_to(3) and "{+revert" not in run.answer_to(4)
    assert "cannot record" not in run.answer_to(5)
    assert has_landed(project), run.answer_to(6)


@each_host
def test_the_files_counted_at_launch_are_those_that_the_model_was_sent(project, kind, monkeypatch):
    host = kind(project)
    names = [
        "CLAUDE.md",
        "CLAUDE.local.md",
        ".claude/CLAUDE.md",
        ".claude/rules/a/b.md",
        "AGENTS.md",
        "GEMINI.md",
    ]
    folders = ["..", ".", "app", "app/deep"]
    others = [
        "app/AGENTS.override.md",
        "../home/.claude/CLAUDE.md",
        "../home/.claude/rules/u.md",
        "app/code.md",
    ]
    others += [
        "../home/.codex/AGENTS.md",
        "../home/.gemini/GEMINI.md",
        "../home/outside.md",
        "app/.claude/rules/p.md",
    ]
    others += [f"app/hop{number}.md" for number in range(1, 8)]
    tails = {f"app/hop{number}.md": f"@./hop{number + 1}.md" for number in range(1, 7)}
    tails |= dict.fromkeys(["app/CLAUDE.md", "app/GEMINI.md"], "@hop1.md `x @code.md y` @~/outside.md")
    for name in [*(f"{folder}/{name}" for folder in folders for name in names), *others]:
        head = "---\npaths: ['*.py']\n---\n" if name.endswith("/p.md") else ""
        project.write(name, f"{head}FILE({os.path.normpath(project.path / name)})\n\n{tails.get(name, '')}\n")
    assert_launch_is_known(host, project.path / "app", monkeypatch)


@each_host
def test_so_they_are_with_links_empty_files_and_a_nested_worktree(project, kind, monkeypatch):
    host = kind(project)
    project.run("git worktree add -q .claude/worktrees/w").ok()
    worktree = project.path / ".claude/worktrees/w"
    for path in (project.path / "CLAUDE.md", project.path / "CLAUDE.local.md", worktree / "AGENTS.md"):
        project.write(path, f"FILE({path})\n")
    for name in ("x.md", "shared/x.md", "shared/all.md", "app/AGENTS.md"):
        project.write(worktree / name, f"FILE({worktree / name})\n\n{'@x.md' * ('all' in name)}\n")
    project.write(worktree / "AGENTS.override.md", "")
    for name in ("CLAUDE.md", "GEMINI.md"):
        (worktree / name).symlink_to("shared/all.md")
    assert_launch_is_known(host, worktree / "app" if kind is Codex else worktree, monkeypatch)


def assert_launch_is_known(host, cwd, monkeypatch):
    sent = set(re.findall(r"FILE\((/.*?)\)", host.run([], cwd=cwd).shown_before(0)))
    monkeypatch.setenv("HOME", str(host.sandbox.home))
    launch = launch_of(host.name, str(cwd))
    assert sent
    assert {os.path.realpath(path) for path in launch.user + launch.project if os.path.getsize(path)} == sent


@pytest.mark.parametrize("kind", [Claude, Gemini])
def test_a_nested_instruction_file_counts_once_the_host_has_loaded_it(project, kind):
    host = set_up(kind, project)
    project.write(f"app/{host.instructions}", "Use the blue pool.\n")
    project.write("app/main.py", "pass\n")
    # Claude does not wait for the hook that reports it.
    wait = "for _ in $(seq 300); do grep -qa 'blue pool' $XDG_DATA_HOME/*/ledger* && break; sleep 0.1; done"
    change = f"{wait}; sed -i s/blue/green/ app/{host.instructions}"
    run = host.run([host.read("app/main.py"), {**host.shell("sh finish.sh"), "meanwhile": change}])
    assert REFUSED in run.answer_to(1) and not has_landed(project)


def test_a_claude_sub_agent_reads_for_itself_and_not_for_its_parent(project):
    host = set_up(Claude, project)
    task = {"description": "x", "prompt": "x", "subagent_type": "general-purpose", "run_in_background": False}
    release = host.shell("sh finish.sh")
    delegate = {"tool": "Agent", "input": task, "meanwhile": "sed -i s/main/staging/ CLAUDE.md"}
    run = host.run([delegate, release, host.shell("kronicle read --pending"), release, {"say": "x"}, release])
    assert REFUSED in run.answer_to(1)
    assert has_landed(project)
    assert REFUSED in run.answer_to(5)


def test_a_copilot_sub_agent_two_deep_is_refused_until_it_reads(project):
    host = set_up(Copilot, project)
    release = host.shell("sh finish.sh")
    first = {**host.delegate(), "meanwhile": f"sed -i s/main/staging/ {host.instructions}"}
    steps = [first, host.delegate(), host.shell("git push"), release, host.shell("kronicle read --pending")]
    run = host.run([*steps, release, {"say": "x"}, {"say": "x"}, release])
    assert all(REFUSED in run.answer_to(step) for step in (2, 3, 8))
    assert has_landed(project), run.answer_to(5)


def test_claude_is_told_that_nothing_in_a_denied_line_ran(project):
    host = set_up(Claude, project)
    project.write("finish.sh", "git push --follow-tags\n")
    line = host.shell("git commit -am fix && git push")
    read = {**host.shell("kronicle read --pending"), "meanwhile": "git log -1 --format=%s > ../log"}
    run = host.run([{**line, "meanwhile": "sed -i s/main/staging/ CLAUDE.md"}, read, line])
    told = run.answer_to(0)
    assert "kronicle: did NOT run `git commit -am fix && git push`" in told
    assert "None of that line ran" in told and "repeat the whole line" in told
    assert (project.sandbox.root / "log").read_text() == "work\n"
    assert project.run("git -C ../remote.git log -1 --format=%s main").stdout == "fix\n"


def test_claudes_powershell_tool_is_checked_and_its_reads_count(project):
    host = set_up(Claude, project)
    launcher = (
        project.sandbox.bin / "pwsh"
    )  # No link: its own launcher looks beside the name that it is run by.
    launcher.write_text(f'#!/bin/sh\nexec {need("pwsh")} "$@"\n')
    launcher.chmod(0o755)
    read, push = (
        {"tool": "PowerShell", "input": {"command": line}}
        for line in (r"Get-Content .\docs\deploy.md", "git status; if ($?) { & git push }")
    )
    run = host.run(
        [read, {**push, "meanwhile": "sed -i s/prod-a/prod-b/ docs/deploy.md"}, read, push],
        CLAUDE_CODE_USE_POWERSHELL_TOOL="1",
        POWERSHELL_TELEMETRY_OPTOUT="1",
        POWERSHELL_UPDATECHECK="Off",
        DOTNET_SYSTEM_GLOBALIZATION_INVARIANT="1",
    )
    assert "None of that line ran" in run.answer_to(1) and "{+prod-b" in run.answer_to(1)
    assert has_landed(project), run.answer_to(3)


def test_geminis_model_gets_a_notice_without_html_entities(project):
    host = set_up(Gemini, project)
    run = host.run([{**host.shell("true"), "meanwhile": "sed -i 's/main/<prod-a>/' GEMINI.md"}])
    assert "\uff1cprod-a\uff1e" in run.answer_to(0) and "&lt;" not in run.answer_to(0)


def test_claudes_sandbox_may_write_the_store_and_not_the_shims(project):
    host = set_up(Claude, project)
    for name in ("bwrap", "socat"):
        project.sandbox.link(name)
    project.write(".claude/settings.json", '{"sandbox": {"enabled": true}}')
    folders = {"home": project.sandbox.home, "store": project.sandbox.data, "shims": project.sandbox.shims}
    run = host.run([host.shell(f"touch {folder}/probe") for folder in folders.values()])
    assert [name for name, folder in folders.items() if (folder / "probe").exists()] == ["store"], (
        run.answer_to(1)
    )


def test_a_read_in_codexs_sandbox_counts_when_the_store_is_read_only(project):
    host = set_up(Codex, project)
    config = project.sandbox.home / ".codex/config.toml"
    config.write_text(re.sub(r"writable_roots.*", "", config.read_text()))
    release = host.shell("sh finish.sh")
    change = "sed -i s/main/staging/ AGENTS.md"
    run = host.run([{**release, "meanwhile": change}, host.shell("kronicle read --pending"), release])
    assert REFUSED in run.answer_to(0)
    assert "cannot record this read" in run.answer_to(1) and "has now been recorded" in run.answer_to(1)
    assert has_landed(project)


def test_codex_has_the_shims_first_in_zsh_too(project):
    zsh = need("zsh")
    host = set_up(Codex, project, SHELL=zsh)
    run = host.run(
        [host.shell("command -v git", shell=zsh, login=login) for login in (True, False)], SHELL=zsh
    )
    assert all(f"{project.sandbox.shims}/git" in run.answer_to(step) for step in (0, 1))


def test_claudes_mcp_server_answers_for_the_session_after_a_clear(project):
    host = set_up(Claude, project, "--mcp")
    turns = [
        {"type": "user", "message": {"role": "user", "content": text}} for text in ("go", "/clear", "go")
    ]
    pending = {
        "tool": "mcp__kronicle__pending",
        "input": {},
        "meanwhile": "sed -i s/staging/canary/ CLAUDE.md",
    }
    run = host.run(
        [{"say": "x", "meanwhile": "sed -i s/main/staging/ CLAUDE.md"}, pending],
        *("--input-format=stream-json", "--output-format=stream-json", "--verbose"),
        input="".join(json.dumps(turn) + "\n" for turn in turns),
    )
    assert "kronicle-orient" in run.shown_before(0)
    assert "Release from staging." in run.answer_to(1) and "Release from main." not in run.answer_to(1)


@pytest.mark.parametrize("kind", [Codex, Gemini])
def test_the_mcp_server_knows_a_session_that_it_has_no_id_for(project, kind):
    host = set_up(kind, project, "--mcp")
    if kind is Codex:  # Otherwise it starts without waiting for the server.
        config = project.sandbox.home / ".codex/config.toml"
        table = "[mcp_servers.kronicle]\n"
        config.write_text(
            config.read_text().replace(table, f"{table}required = true\nstartup_timeout_sec = 60\n")
        )
    call = (
        {"tool": "pending", "namespace": "mcp__kronicle"}
        if kind is Codex
        else {"tool": "mcp_kronicle_pending"}
    )
    run = host.run([{**call, "input": {}, "meanwhile": f"sed -i s/main/staging/ {host.instructions}"}])
    assert "kronicle-orient" in run.shown_before(0)
    assert "Release from staging." in run.answer_to(0)
