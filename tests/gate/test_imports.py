"""What a check imports is most of what it costs."""

import subprocess
import sys

STANDARD = {
    "__future__",
    "os",
    "posixpath",
    "genericpath",
    "stat",
    "_stat",
    "_collections_abc",
    "gc",
    "errno",
}
STANDARD |= {"_json", "_blake2"}
BELOW_THE_FRONT = {
    "kronicle_shims",
    *(f"kronicle_shims.{name}" for name in ("entry", "errors", "files", "times")),
}
HEAVY = {"click", "rich", "cryptography", "platformdirs", "dataclasses", "pathlib"}


def imported(project, *argv):
    command = [sys.executable, "-I", "-S", "-X", "importtime", *argv]
    done = subprocess.run(command, cwd=project.path, env=project.sandbox.env, capture_output=True, text=True)
    lines = [line for line in done.stderr.splitlines() if line.startswith("import time:")]
    return {line.rpartition("|")[2].strip() for line in lines}, done.returncode


def checked(project, *argv):
    launcher = project.sandbox.shims / ".kronicle/launch.py"
    names, exit_code = imported(project, launcher, "check", "shim", *(argv or ("git", "push")))
    return names - imported(project, "-c", "pass")[0], exit_code


def beyond_the_front(names):
    return {
        name for name in names - STANDARD - BELOW_THE_FRONT if not name.startswith("kronicle_shims.front")
    }


def test_the_first_check_after_a_read_imports_only_the_front(project):
    project.kronicle("shim", "install").ok()
    project.write(".kronicle.toml", '[[document]]\npath = "runbook.md"\nrequired = true\n')
    project.read("runbook.md")
    names, exit_code = checked(project)
    assert (exit_code, beyond_the_front(names)) == (76, set())
    [logged] = project.kronicle("shim", "log", "--json").json["decisions"]
    assert (logged["command"], logged["reason"], logged["actor_id"]) == ("git push", "clear", "agent-a")
    assert project.kronicle("why", "--json").ok().json["matches"] is True


def test_a_local_command_that_the_shim_cannot_tell_imports_only_the_front(project):
    project.kronicle("shim", "install").ok()
    names, exit_code = checked(project, "git", "push", "--dry-run")
    assert (exit_code, beyond_the_front(names)) == (76, set())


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
