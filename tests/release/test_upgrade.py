"""What a release installed and stored keeps working when only the package is replaced."""

import io
import json
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from tests.support import host_payloads
from tests.support.programs import need, unavailable
from tests.support.sandbox import RUNBOOK

ROOT = Path(__file__).parents[2]
RELEASES = {"0.1.0": "d402fd1"}
HOSTS = {
    host_payloads.Claude: ".claude/settings.json",
    host_payloads.Codex: ".codex/hooks.json",
    host_payloads.Gemini: ".gemini/settings.json",
    host_payloads.Cursor: ".cursor/hooks.json",
    host_payloads.Copilot: ".copilot/hooks/kronicle.json",
}


class Released:
    """A release's own code, in a folder that stands for site-packages."""

    def __init__(self, project, code):
        self.project, self.code = project, code
        self.site = project.sandbox.root / "site"
        shutil.copytree(code, self.site)

    def kronicle(self, *words, **options):
        folder = self.code if self.site.is_symlink() else self.site
        argv = [sys.executable, "-P", "-m", "kronicle_shims", *words]
        return self.project.run(argv, PYTHONPATH=folder, **options).ok()

    def upgrade(self):
        shutil.rmtree(self.site)
        self.site.symlink_to(ROOT)


@pytest.fixture(scope="module", params=RELEASES)
def code(request, tmp_path_factory):
    wanted = [RELEASES[request.param], "kronicle_shims", "templates"]
    archive = subprocess.run([need("git"), "-C", ROOT, "archive", *wanted], capture_output=True)
    if archive.returncode:
        unavailable(f"release {request.param} is not in this checkout's history")
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    (folder / "templates").rename(folder / "kronicle_shims/templates")  # As in its wheel.
    return folder


@pytest.fixture
def release(project, code):
    project.add_origin()
    sandbox = project.sandbox
    sandbox.env["PATH"] = f"{sandbox.data / 'shims'}:{sandbox.bin}:/usr/bin:/bin"
    released = Released(project, code)
    assert released.kronicle("--version").stdout.split()[-1] in RELEASES
    return released


def test_its_shims_pre_push_hook_and_store_go_on_guarding(sandbox, project, release):
    applied = sandbox.fake("terraform")
    shims = Path(release.kronicle("shim", "install", "--git-hook", "--json").json["dir"])
    release.kronicle("read", "runbook.md")
    installed = {path: path.read_bytes() for path in shims.rglob("*") if path.is_file()}
    assert str(release.site) in (shims / ".kronicle/launch.py").read_text()
    release.upgrade()

    assert [project.run("terraform apply").ok().stderr for _ in range(2)] == ["", ""]
    project.edit("runbook.md", "prod-a", "prod-b")
    refused = project.run("terraform apply")
    assert refused.exit_code == 77 and "[-prod-a-]{+prod-b+}" in refused.stderr
    past_the_shim = [sandbox.bin / "git", "push", "origin", "HEAD:next"]
    assert "kronicle: did NOT run" in project.run(past_the_shim).stderr
    project.read("--pending")
    project.run("terraform apply").ok()
    project.run(past_the_shim).ok()

    assert applied() == ["apply"] * 3
    assert {path: path.read_bytes() for path in installed} == installed
    project.kronicle("verify-chain").ok()


def test_a_process_of_the_release_that_is_still_running_is_heard(sandbox, project, release):
    sandbox.fake("terraform")
    release.kronicle("shim", "install")
    release.upgrade()
    release.kronicle("put", "notes", "-", input=RUNBOOK, KRONICLE_ACTOR="writer")
    project.read("notes")
    project.run("terraform apply").ok()
    release.kronicle("put", "notes", "-", input=RUNBOOK + "\nAsk first.\n", KRONICLE_ACTOR="writer")
    assert project.run("terraform apply").exit_code == 77
    project.read("--pending")
    project.run("terraform apply").ok()
    release.kronicle("freeze", "--reason", "incident")
    assert "incident" in project.run("terraform apply").stderr
    release.kronicle("verify-chain")


def test_it_still_opens_a_store_with_open_work_and_related_reads(project, release):
    step = ("--source", "mail", "--kind", "next-step", "--due", "3d", "--about", "DNS", "--key", "renew")
    project.kronicle("remember", "Renew the domain", *step, "--actor", "writer").ok()
    assert project.kronicle("recall", "Who pays for our domain?", "--json").json["related"]
    assert "Renew the domain" in release.kronicle("recall", "domain", "--actor", "other").stdout
    release.kronicle("correct", "renew", "Renew both domains", "--source", "mail", "--actor", "writer")
    assert "warning" in release.kronicle("pulse", "--", "git", "push").stderr
    for words in (["orient"], ["verify-chain"], ["read", "--pending"]):
        release.kronicle(*words)
    project.kronicle("verify-chain").ok()


def test_it_calls_a_store_newer_only_after_a_purge(sandbox, project, release):
    release.kronicle("put", "notes", "-", input=RUNBOOK)
    project.kronicle("put", "more", "-", input=RUNBOOK).ok()
    release.kronicle("verify-chain")
    project.kronicle("purge", "notes", "--reason", "it leaked", "--operator").ok()
    project.kronicle("export", "--out", "purged.jsonl").ok()
    old = [sys.executable, "-P", "-m", "kronicle_shims"]
    for words in (
        ["verify-chain"],
        ["pulse"],
        ["rebuild"],
        ["import", "--in", "purged.jsonl", "--data-dir", "x"],
    ):
        result = project.run([*old, *words], PYTHONPATH=release.site)
        assert result.exit_code and "Upgrade kronicle" in result.stderr and "is damaged" not in result.stderr
    project.kronicle("verify-chain").ok()


def test_a_secret_that_it_stored_in_the_clear_is_no_change_and_only_warns_on_import(
    sandbox, project, release
):
    secret = "q7Rw" + "2LmZ9x"
    flush = f"# Cache\n\nredis-cli -a {secret} flushall\n\npsql --password --port=5432\n\nAsk first.\n"
    project.write("cache.md", flush)
    release.kronicle("read", "cache.md")
    release.kronicle("export", "--out", "old.jsonl")
    assert secret in (project.path / "old.jsonl").read_text()
    release.upgrade()

    project.write("cache.md", flush + "\n")
    project.pulse().ok()
    project.edit("cache.md", secret, secret + "7")
    refused = project.pulse()
    assert refused.exit_code == 77 and "1 thing" in refused.stderr and secret not in refused.stderr
    imported = project.kronicle("import", "--in", "old.jsonl", "--data-dir", sandbox.root / "other").ok()
    assert "holds a secret (password)" in imported.stderr


@pytest.mark.parametrize("host", HOSTS, ids=lambda host: host.host)
def test_its_host_hooks_go_on_guarding_a_session_that_it_began(sandbox, project, release, host):
    project.write("docs/deploy.md", RUNBOOK)
    project.write(host.instructions, "Deploy on weekdays.\n")
    release.kronicle("setup", host.host)
    [command] = set(_commands(json.loads((sandbox.home / HOSTS[host]).read_text())))

    class Registered(host):
        def send(self, payload, **env):
            result = project.run(command, input=json.dumps(payload), **{**self.env, **env}).ok()
            assert result.stderr == ""
            return result.json if result.stdout else {}

    agent = Registered(project).start()
    release.upgrade()
    agent.read("docs/deploy.md")
    for name, old, new in (
        ("docs/deploy.md", "prod-a", "prod-b"),
        (host.instructions, "weekdays", "Mondays"),
    ):
        assert not agent.is_refused()
        project.edit(name, old, new)
        assert agent.is_refused()
        assert new in agent.shell("kronicle read --pending").ok().stdout
    assert not agent.is_refused()


def _commands(value):
    if isinstance(value, dict):
        yield from (value[key] for key in ("command", "bash") if key in value)
        value = list(value.values())
    for inner in value if isinstance(value, list) else ():
        yield from _commands(inner)
