"""What `doctor` and `shim status` say of each host, and of a fleet's machines."""

import json
import os
import sys

import psycopg
import pytest

from kronicle_shims import __version__, times
from kronicle_shims.front.hosts import HOSTS
from tests.support import fleet, postgres, team
from tests.support.host_payloads import Claude


@pytest.fixture
def person(sandbox, project):
    """The project, from a shell that has neither the shims nor an actor."""
    sandbox.env["PATH"] = sandbox.env["PATH"].partition(":")[2]
    del sandbox.env["KRONICLE_ACTOR"]
    return project


def host_lines(project):
    pages = [project.kronicle(*words).stdout.splitlines() for words in (["doctor"], ["shim", "status"])]
    assert all([line.split()[0] for line in page[: len(HOSTS)]] == list(HOSTS) for page in pages)
    return dict(zip(HOSTS, pages[0], strict=False))


@pytest.mark.parametrize(("flags", "whose"), [((), "the user's"), (("--team",), "the team's")])
def test_nothing_fails_straight_after_setup(person, flags, whose):
    person.kronicle("setup", "claude", *flags).ok()
    lines = host_lines(person)
    assert f"guarded by {whose} hooks; no hook has fired yet" in lines["claude"]
    assert "not guarded" in lines["codex"].lower()
    page = person.kronicle("doctor").ok().stdout
    assert "\nfail" not in page and "\nwarn" not in page
    assert person.kronicle("shim", "status", "--json").json["problems"] == []


def test_nothing_fails_in_a_teammates_clone_before_the_first_session(project):
    team.commit_team_files(project, "claude")
    assert "\nnote  store" in team.clone(project).kronicle("doctor").ok().stdout


def test_a_path_without_the_shims_is_a_failure_only_where_nothing_else_guards(person):
    person.kronicle("shim", "install").ok()
    assert person.kronicle("doctor").exit_code == 1
    person.kronicle("setup", "claude").ok()
    assert "\nnote  shim-layer" in person.kronicle("doctor").ok().stdout
    assert "Note: The shims are not on" in person.kronicle("shim", "status").ok().stdout
    assert Claude(person).run("kronicle doctor").exit_code == 1


def test_the_last_hook_is_known_after_its_session_has_ended(sandbox, person):
    person.kronicle("setup", "claude", "codex").ok()
    agent = Claude(person).start()
    assert "a hook last fired" in host_lines(person)["claude"]
    agent.shell("ls")
    os.utime(sandbox.data / "calls/claude.fired", (0, 1))
    began = times.iso(times.now() - times.SECOND)
    agent.end()
    fired = {each["host"]: each["last_fired"] for each in person.kronicle("doctor", "--json").json["hosts"]}
    assert fired["claude"] > began and fired["codex"] is None


def test_hooks_that_cannot_run_do_not_guard(sandbox, person):
    person.kronicle("setup", "claude", "codex").ok()
    person.kronicle("shim", "install", "--mode", "warn").ok()
    assert "warn mode" in host_lines(person)["claude"]
    person.write(".claude/settings.json", '{"disableAllHooks": true}')
    assert all(part in host_lines(person)["claude"] for part in ("NOT guarded", "disableAllHooks"))
    (sandbox.shims / ".kronicle/launch.py").unlink()
    assert "NOT guarded" in host_lines(person)["codex"]


def test_settings_that_cannot_start_a_session_do_not_guard(sandbox, person):
    person.kronicle("setup", *HOSTS).ok()
    assert all("guarded by" in line for line in host_lines(person).values())
    spoilt = {
        "claude": (".claude/settings.json", '"hooks": {', '"hooks": {,', "does not parse"),
        "qwen": (".qwen/settings.json", "SessionStart", "Other", "no hook for a session's start"),
        "codex": (".codex/hooks.json", sys.executable, "/gone/python", "cannot start"),
        "opencode": (".config/opencode/plugins/kronicle.js", sys.executable, "/gone/python", "cannot start"),
    }
    for name, old, new, _ in spoilt.values():
        person.edit(sandbox.home / name, old, new)
    lines = host_lines(person)
    for host, (*_, cause) in spoilt.items():
        assert "NOT guarded" in lines[host] and cause in lines[host]


def test_all_lists_a_fleets_machines_with_those_behind_first(tmp_path):
    remote = fleet.origin(tmp_path)
    with postgres.running() as server:
        url = server.new_database()
        ann, bob = (fleet.machine(tmp_path, name, remote, url) for name in ("ann", "bob"))
        ann.kronicle("put", "policy", "-", input="Use prod-a.").ok()
        at = times.iso(times.now() - times.HOUR)
        with psycopg.connect(url) as connection:  # As release 0.1.0 wrote them. Bob has upgraded since.
            for actor, cwd in (("claude:1", "/old"), ("claude:2", "/old"), ("bob", str(bob.path))):
                record = json.dumps({"id": actor, "at": at, "actor_id": actor, "cwd": cwd, "mode": "deny"})
                connection.execute("INSERT INTO decisions VALUES (%s, %s)", (at, record))
        for machine, mode in ((bob, "deny"), (ann, "deny"), (bob, "warn")):
            machine.pulse("--mode", mode).ok()
        listed = ann.kronicle("shim", "status", "--all", "--json").json["machines"]
        assert [(each["version"], each["mode"], each["behind"]) for each in listed] == [
            ("0.1.0", "deny", True),
            (__version__, "warn", False),
            (__version__, "deny", False),
        ]
        assert "0.1.0 (behind)" in ann.kronicle("shim", "status", "--all").stdout
