"""How setup ends: the made-up push, and the remedy that it has allowed."""

import json
import re
import tomllib

import pytest

from kronicle_shims.front.hosts import HOSTS
from tests.hosts.test_setup import put
from tests.support.host_payloads import Copilot


def proofs(result):
    return {host["host"]: host["proof"]["result"] for host in result.json["hosts"]}


def test_each_hosts_new_hooks_refuse_and_no_other_hook_or_store_is_touched(project):
    sandbox = project.sandbox
    ran, scratch = sandbox.fake("lint"), sandbox.root / "tmp"
    scratch.mkdir()
    theirs = [{"hooks": [{"type": "command", "command": "lint"}]}]
    put(
        sandbox,
        ".claude/settings.json",
        json.dumps({"hooks": {"PreToolUse": theirs, "SessionStart": theirs}}),
    )
    env = {"CLAUDE_ENV_FILE": scratch / "env", "TMPDIR": scratch}
    assert proofs(project.kronicle("setup", *HOSTS, "--json", **env).ok()) == dict.fromkeys(HOSTS, "refused")
    assert ran() == [] and not list(scratch.iterdir())
    assert "git push" not in project.kronicle("shim", "log").ok().stdout
    assert not (sandbox.data / "calls").exists()


def test_in_warn_mode_it_reports_the_warning(project):
    project.kronicle("shim", "install", "--mode", "warn").ok()
    assert "gemini: its hooks warned" in project.kronicle("setup", "gemini").ok().stdout


def test_it_leaves_a_shared_store_alone(project):
    project.kronicle("shim", "install").ok()
    path = project.sandbox.shims / ".kronicle/settings.json"
    unreachable = f"postgresql:///kronicle?host={project.sandbox.root}"
    path.write_text(json.dumps({**json.loads(path.read_text()), "store": unreachable}))
    assert proofs(project.kronicle("setup", "claude", "--json").ok()) == {"claude": "refused"}


def test_hooks_that_do_not_refuse_fail_the_setup(project):
    (project.sandbox.bin / "kronicle").unlink()
    project.sandbox.fake("kronicle")
    result = project.kronicle("setup", "--team", "claude")
    assert result.exit_code == 1 and "did NOT refuse" in result.stdout


def test_an_unknown_host_is_pointed_to_kronicle_run(project):
    result = project.kronicle("setup", "aider")
    assert result.exit_code == 2 and "kronicle run" in result.stderr


@pytest.mark.parametrize(
    ("line", "is_allowed"),
    [
        ("kronicle read --pending", True),
        ("kronicle read --pending --actor copilot:s1", True),
        ("kronicle read --pending --data-dir x", False),
        ("kronicle read --pending; git push", False),
        ("kronicle read --pending --actor x; git push", False),
        ("kronicle thaw", False),
    ],
)
def test_only_the_remedy_is_allowed(project, line, is_allowed):
    project.kronicle("setup", "gemini").ok()
    [rule] = tomllib.loads((project.sandbox.home / ".gemini/policies/kronicle.toml").read_text())["rule"]
    assert bool(re.match(rule["commandRegex"], f'{line}"')) == is_allowed
    asked = Copilot(project).payload(
        "", hookName="permissionRequest", toolName="bash", toolInput={"command": line}
    )
    answer = project.kronicle("hook", "copilot", input=json.dumps(asked), KRONICLE_ACTOR=None).ok().stdout
    assert answer == ('{"behavior":"allow"}\n' if is_allowed else "")
