"""One command that crosses several layers is one decision."""

import pytest

from kronicle_shims.hindsight import same_command
from kronicle_shims.ledger.decisions import Decision
from tests.support.host_payloads import Claude


def test_a_push_through_three_layers_is_one_decision_in_every_view(project):
    project.add_origin()
    project.kronicle("shim", "install", "--git-hook", "--mode", "warn", "--commands", "git").ok()
    project.write("CLAUDE.md", "One.\n")
    project.write("app/main.py", "pass\n")
    agent = Claude(project).start()
    project.write("CLAUDE.md", "Two.\n")
    agent.shell("cd app && git push -q origin $(git branch --show-current)").ok()
    agent.shell("git push -q").ok()
    logged = project.kronicle("shim", "log", "--json").json["decisions"]
    assert [(item["command"], item["layers"]) for item in logged] == [
        (command, ["host", "shim", "pre-push"]) for command in ("git push -q origin main", "git push -q")
    ]
    assert project.kronicle("shim", "log", "-n", "1", "--json").json["decisions"] == logged[1:]
    assert project.kronicle("shim", "status", "--json").json["decisions"] == logged[::-1]
    entries = project.kronicle("timeline", "--json").json["entries"]
    assert [item["id"] for item in entries if item["kind"] == "decision"] == [item["id"] for item in logged]
    counts = project.kronicle("report", "--out", "r.html", "--json").json
    assert (counts["decisions"], counts["warnings"]) == (2, 2)
    assert "by host, then shim, then pre-push" in project.kronicle("why").ok().stdout


def check(layer, command="git push", minute=0, **fields):
    usual = {
        "actor_id": "a",
        "target": "/repo",
        "decision": "allow",
        "at": f"2026-01-01T10:{minute:02}:00.000Z",
    }
    return Decision(layer=layer, command=command, **usual | fields)


@pytest.mark.parametrize(
    ("checks", "expected"),
    [
        ([check("shim"), check("shim")], 2),
        ([check("shim"), check("host")], 2),
        ([check("host"), check("host"), check("shim")], 2),
        ([check("host", decision="deny"), check("shim")], 2),
        ([check("host"), check("shim", actor_id="b")], 2),
        ([check("host"), check("shim", machine_id="other")], 2),
        ([check("host"), check("shim", target="/other")], 2),
        ([check("host"), check("shim", "git push --tags")], 2),
        ([check("shim", "git push --no-verify"), check("pre-push")], 2),
        ([check("shim", "terraform apply"), check("pre-push")], 2),
        ([check("shim"), check("pre-push", minute=20)], 2),
        ([check("pulse"), check("shim")], 2),
        ([check("host", at="junk"), check("shim")], 2),
        ([check("host"), check("shim", minute=20, decision="deny")], 1),
        ([check("host", "/usr/bin/git push"), check("pre-push", "git push origin")], 1),
        ([check("host", "xargs kubectl delete pod"), check("shim", "kubectl delete pod web")], 1),
        ([check("host"), check("host", "helm upgrade"), check("shim"), check("shim", "helm upgrade")], 2),
        ([check("host"), check("host"), *[check("shim"), check("pre-push")] * 2], 2),
    ],
)
def test_only_the_checks_of_one_run_are_one_decision(checks, expected):
    found = list(same_command.folded(reversed(checks)))
    assert (len(found), found[0].decision) == (expected, checks[-1].decision)
