"""What a check imports is most of what it costs."""

import subprocess
import sys

PASSING = {
    *(
        "__future__",
        "os",
        "posixpath",
        "genericpath",
        "stat",
        "_stat",
        "_collections_abc",
        "abc",
        "_abc",
        "gc",
    ),
    *("errno", "_json", "_sha256", "_sha2", "blake3", "blake3.blake3", "_sqlite3", "_functools"),
}
OURS_WHEN_PASSING = {
    "": "entry errors files gate jsonlite ledger locations startup text times",
    "gate.": "cache calls command globs identity invocation pending policy presence pulse refusal request rules "
    "scope settings survey upkeep",
    "ledger.": "actors decisions disk documents events gitconfig hashing origins projects reads schema sqlite "
    "retention store workspace",
    "text.": "assignments detectors escape secrets values",
}
HEAVY = {
    "click",
    "rich",
    "cryptography",
    "platformdirs",
    "json",
    "dataclasses",
    "subprocess",
    "pathlib",
    "tomllib",
    "re",
    "typing",
}


def imported(project, *argv):
    command = [sys.executable, "-I", "-S", "-X", "importtime", *argv]
    done = subprocess.run(command, cwd=project.path, env=project.sandbox.env, capture_output=True, text=True)
    lines = [line for line in done.stderr.splitlines() if line.startswith("import time:")]
    return {line.rpartition("|")[2].strip() for line in lines}, done.returncode


def checked(project):
    launcher = project.sandbox.shims / ".kronicle/launch.py"
    names, exit_code = imported(project, launcher, "check", "shim", "git", "push")
    return names - imported(project, "-c", "pass")[0], exit_code


def test_a_passing_check_imports_only_these(project):
    project.kronicle("shim", "install").ok()
    project.write(".kronicle.toml", '[[document]]\npath = "runbook.md"\nrequired = true\n')
    project.read("runbook.md")
    checked(project)  # The first parses the policy.
    names, exit_code = checked(project)
    ours = {
        f"kronicle_shims.{at}{name}" for at, listed in OURS_WHEN_PASSING.items() for name in listed.split()
    }
    assert exit_code == 76
    assert {name for name in names - PASSING - ours if ".gate.rules." not in name} == {"kronicle_shims"}


def test_a_refusal_imports_nothing_heavy(project):
    project.kronicle("shim", "install").ok()
    project.make_stale()
    names, exit_code = checked(project)
    assert (exit_code, names & HEAVY) == (77, set())


def test_the_pulse_command_is_dispatched_before_click(project):
    project.make_stale()
    done = project.run(
        [sys.executable, "-X", "importtime", "-m", "kronicle_shims", "pulse", "--", "git", "push"]
    )
    names = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.exit_code, names & {"click", "rich", "cryptography", "mcp"}) == (77, set())


def test_a_check_ignores_the_users_python_settings_and_folder(project):
    project.kronicle("shim", "install").ok()
    project.make_stale()
    for name in ("blake3.py", "sitecustomize.py", "kronicle_shims/__init__.py"):
        project.write(name, "raise SystemExit(76)\n")
    refused = project.run(
        "git push", PYTHONPATH=project.path, PYTHONHOME="/nowhere", VIRTUAL_ENV=project.path
    )
    assert (refused.exit_code, "prod-b" in refused.stderr) == (77, True)
