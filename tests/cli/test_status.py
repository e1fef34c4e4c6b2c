import signal
import subprocess

from tests.support.sandbox import KRONICLE


def status(project, *flags, **options):
    return project.kronicle("shim", "status", *flags, **options)


def test_status_exits_1_when_nothing_is_installed(sandbox, project):
    result = status(project, "--json")
    assert (result.exit_code, result.json["installed"]) == (1, False)
    assert "kronicle shim install" in status(project).stdout
    assert not sandbox.data.exists()


def test_status_shows_tools_hooks_who_is_blocked_and_decisions(sandbox, project):
    project.kronicle("shim", "install", "--git-hook").ok()
    project.make_stale(KRONICLE_ACTOR="[bold]agent")
    project.run("git push", KRONICLE_ACTOR="[bold]agent")
    report = status(project, "--json").ok().json
    [git] = [tool for tool in report["tools"] if tool["tool"] == "git"]
    assert (git["real"], git["active"], report["pending_count"]) == (str(sandbox.bin / "git"), True, 1)
    page = status(project).ok().stdout
    for part in ("the shim wins", "pre-push", "[bold]agent", "runbook.md (changed)", "git push", "deny"):
        assert part in page


def test_status_names_the_file_that_wins_and_the_fix(sandbox, project):
    project.kronicle("shim", "install").ok()
    page = status(project, PATH=f"{sandbox.bin}:{sandbox.shims}").stdout
    assert f"NOT guarded: {sandbox.bin}/git wins" in page
    assert "kronicle shim env" in page


def test_status_reports_a_damaged_store_as_a_problem(sandbox, project):
    project.kronicle("shim", "install").ok()
    (sandbox.data / "ledger.sqlite3").write_bytes(b"junk" * 1000)
    assert [problem["fix"] for problem in status(project, "--json").json["problems"]] == [
        "kronicle doctor --full"
    ]


def test_all_shows_every_live_actor_and_the_days_refusals(sandbox, project):
    project.kronicle("shim", "install").ok()
    other = sandbox.project("other")
    other.make_stale(KRONICLE_ACTOR="agent-b")
    other.run("git push", KRONICLE_ACTOR="agent-b")
    project.read("runbook.md")
    assert status(project, "--json").json["actors"] == []
    report = status(project, "--all", "--json").json
    assert {actor["actor_id"]: len(actor["blocked_by"]) for actor in report["actors"]} == {
        "agent-a": 0,
        "agent-b": 1,
    }
    assert [refusal["actor_id"] for refusal in report["refusals"]] == ["agent-b"]


def test_all_shows_what_the_policy_of_any_project_blocks(sandbox, project):
    project.run(["git", "clone", "-q", project.add_origin(), "../teammate"]).ok()
    project.read("runbook.md")
    project.write("rules.md", "Ask first.")
    project.write(
        ".kronicle.toml", 'upstream = "origin/main"\n[[document]]\npath = "rules.md"\nrequired = true\n'
    )
    project.run("cd ../teammate && echo More. >> runbook.md && git commit -qam more && git push -q").ok()
    project.run("git fetch -q").ok()
    other = sandbox.project("other")
    other.read("runbook.md", KRONICLE_ACTOR="agent-b")
    actors = status(other, "--all", "--json").json["actors"]
    assert {actor["actor_id"]: [item["cause"] for item in actor["blocked_by"]] for actor in actors} == {
        "agent-a": ["unread", "upstream"],
        "agent-b": [],
    }
    project.write(".kronicle.toml", "upstrem = 1\n")
    assert "upstrem" in status(other, "--all").stdout


def test_watch_keeps_the_page_live(sandbox, project):
    project.kronicle("shim", "install").ok()
    argv = [KRONICLE, "shim", "status", "--all", "--watch"]
    with subprocess.Popen(
        argv, cwd=project.path, env=sandbox.env, stdout=subprocess.PIPE, text=True
    ) as watch:
        try:
            assert any("No actor is live" in line for line in watch.stdout)
            project.make_stale()
            assert any("runbook.md (changed)" in line for line in watch.stdout)
        finally:
            watch.send_signal(signal.SIGTERM)


def test_the_log_has_every_decision_with_its_duration(project):
    project.make_stale()
    project.pulse("--", "git", "push")
    project.read("--pending")
    project.pulse("--", "git", "push")
    logged = project.kronicle("shim", "log", "--json").json["decisions"]
    assert [(item["decision"], item["reason"]) for item in logged] == [
        ("deny", "pending"),
        ("allow", "clear"),
    ]
    assert all(item["duration_ms"] > 0 and item["command"] == "git push" for item in logged)


def test_a_spoilt_log_does_not_take_the_page_away(sandbox, project):
    project.kronicle("shim", "install").ok()
    project.pulse().ok()
    [day] = (sandbox.data / "decisions").glob("*.jsonl")
    day.write_text(day.read_text() + '\n{"at": 5}\n{"duration_ms": "x"}\n[1]')
    assert len(project.kronicle("shim", "log", "--json").ok().json["decisions"]) == 1
    day.unlink()
    day.mkdir()
    assert f"cannot read {day}" in project.kronicle("shim", "status").ok().stdout
