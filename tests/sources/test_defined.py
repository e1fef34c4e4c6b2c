"""Sources that an operator defines with `track --name --command`."""

import os
import time

import pytest

from kronicle_shims.errors import NOT_RECORDED
from tests.gate.test_imports import beyond_the_front, checked
from tests.support.host_payloads import Claude, Codex
from tests.support.sandbox import RUNBOOK

DIFF = "[-prod-a-]{+prod-b+}"


class Wiki:
    """A page outside the repository, and a command that counts how often it prints it."""

    def __init__(self, project, name="runbook"):
        self.project, self.name = project, name
        self.page, self.log = (project.sandbox.root / f"{project.path.name}-{name}.{end}" for end in "ab")
        self.page.write_text(RUNBOOK)

    def track(self, *flags, command="", **options):
        line = f"echo >> {self.log}; {command or f'cat {self.page}'}"
        words = ("track", "--name", self.name, "--command", line, "--operator", *flags)
        return self.project.kronicle(*words, **options)

    def rely(self, *flags, **options):
        self.track(*flags, **options).ok()
        assert self.project.read(self.name).stdout == RUNBOOK
        self.log.write_text("")
        return self

    def change(self):
        self.page.write_text(RUNBOOK.replace("prod-a", "prod-b"))

    @property
    def runs(self):
        return len(self.log.read_text())


@pytest.fixture
def wiki(project):
    project.sandbox.fake("terraform")
    project.sandbox.fake("helm")
    project.kronicle("shim", "install", "--commands", "git,terraform,helm").ok()
    return Wiki(project)


def test_a_changed_output_is_refused_until_it_is_read(project, wiki):
    wiki.rely("--max-age", "0")
    assert project.run("terraform apply").ok().stderr == ""
    wiki.change()
    project.run("terraform plan && git status").ok()
    assert wiki.runs == 1
    for _ in range(2):
        refused = project.run("terraform apply")
        assert refused.exit_code == 77
        assert "\nrunbook › Deploy › Target (changed)" in refused.stderr and DIFF in refused.stderr
    assert project.kronicle("why", "--json").ok().json["matches"] is True
    assert "prod-b" in project.read("--pending").stdout
    assert project.run("terraform apply").ok().stderr == ""
    assert len(project.kronicle("history", "runbook", "--json").ok().json["versions"]) == 2
    project.kronicle("verify-chain").ok()


def test_a_young_output_is_not_fetched_again_and_the_front_answers(project, wiki):
    wiki.rely("--max-age", "1h")
    wiki.change()
    names, exit_code = checked(project)
    assert (exit_code, beyond_the_front(names), wiki.runs) == (76, set(), 0)
    project.read("runbook", KRONICLE_ACTOR="agent-b")
    assert DIFF in project.run("terraform apply").stderr


def test_an_output_is_fetched_again_once_it_is_old(project, wiki):
    wiki.rely("--max-age", "1s")
    wiki.change()
    time.sleep(1)
    assert project.run("terraform apply").exit_code == 77


def test_it_neither_runs_for_nor_slows_the_commands_that_it_does_not_gate(project, wiki):
    wiki.rely("--max-age", "0", "--commands", "terraform")
    wiki.change()
    names, exit_code = checked(project)
    assert (exit_code, beyond_the_front(names), wiki.runs) == (76, set(), 0)
    assert [project.run(line).exit_code for line in ("terraform apply", "helm upgrade a b")] == [77, 0]


def test_a_hook_runs_it_only_to_check_a_world_changing_command(project, wiki):
    wiki.track("--max-age", "0").ok()
    agent = Claude(project).start()
    agent.shell("kronicle read runbook").ok()
    assert wiki.runs == 2
    wiki.change()
    agent.shell("terraform plan").ok()
    agent.start("resume").read("runbook.md")
    assert wiki.runs == 2
    assert DIFF in agent.shell("terraform apply").stderr


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("echo half; exit 22", "failed with exit status 22"),
        ("echo ' '", "printed nothing"),
        ("yes", "more than the limit of 1 MiB"),
        ("head -c 100 /dev/zero", "something other than text"),
        ("cat", "printed nothing"),
        ("kronicle read runbook", "failed with exit status 2"),
    ],
)
def test_a_failure_is_named_and_follows_on_timeout(project, wiki, fault, said):
    wiki.rely("--max-age", "0", command=f"if [ -e {wiki.page} ]; then cat {wiki.page}; else {fault}; fi")
    wiki.page.unlink()
    passed = project.run("terraform apply", input="typed for terraform").ok()
    assert "NOT checked: runbook" in passed.stderr and passed.stderr.count(said) == 1
    refused = project.pulse("--on-timeout", "deny", "--", "terraform", "apply")
    assert refused.exit_code == 77 and said in refused.stderr
    assert project.kronicle("read", "runbook").exit_code == 2
    wiki.page.write_text(RUNBOOK)
    assert project.run("terraform apply").ok().stderr == ""


def test_a_failure_does_not_hide_a_change_that_is_known(project, wiki):
    wiki.rely("--max-age", "0")
    wiki.change()
    assert project.run("terraform apply").exit_code == 77
    wiki.page.unlink()
    refused = project.run("terraform apply")
    assert refused.exit_code == 77 and DIFF in refused.stderr and "runbook was NOT checked" in refused.stderr


def test_sources_run_side_by_side_and_one_that_hangs_is_ended(project, wiki):
    root = project.sandbox.root
    for own, other in ("ab", "ba"):
        each = Wiki(project, own)
        meet = f"touch {root}/{own}; until [ -e {root}/{other} ]; do sleep 0.05; done"
        each.rely("--max-age", "0", command=f"if [ -e {root}/go ]; then {meet}; fi; cat {each.page}")
    hang = f"sleep 100 & echo $! > {root}/pid; wait"
    wiki.rely("--max-age", "0", command=f"if [ -e {root}/go ]; then {hang}; fi; cat {wiki.page}")
    (root / "go").touch()
    said = project.run("terraform apply", KRONICLE_SHIM_TIMEOUT=4).ok().stderr
    assert "runbook is unavailable: its command timed out" in said and said.count("unavailable") == 1
    assert project.run(f"ps -o stat= -p $(cat {root}/pid)").stdout.strip()[:1] in ("", "Z")


def test_only_an_operator_defines_or_drops_one(project, wiki):
    words = ("track", "--name", "runbook", "--command", f"touch ran; cat {wiki.page}")
    assert "operator" in project.kronicle(*words).stderr
    assert project.kronicle(*words, terminal=True, CLAUDE_CODE_SESSION_ID="s").exit_code == 2
    assert not (project.path / "ran").exists()
    project.kronicle(*words, terminal=True).ok()
    project.read("runbook")
    wiki.change()
    assert "operator" in project.kronicle("untrack", "runbook").stderr
    project.kronicle("untrack", "runbook", "--operator").ok()
    assert project.pending() == [] and project.kronicle("read", "runbook").exit_code == 2


def test_the_command_is_neither_shown_nor_stored(sandbox, project, wiki):
    command = f"cat {wiki.page} || hunter2 -u bob:hunter2"
    said = [wiki.track("--max-age", "0", command=command), project.read("runbook")]
    wiki.page.unlink()
    said += [project.run(f"{line} 2>&1") for line in ("terraform apply", "kronicle read runbook")]
    assert "hunter2" not in repr(said)
    assert not [
        path for path in sandbox.data.rglob("*") if path.is_file() and b"hunter2" in path.read_bytes()
    ]
    [saved] = (sandbox.home / ".config/kronicle/sources").iterdir()
    assert saved.stat().st_mode & 0o777 == 0o600


def test_a_restored_store_runs_nothing_and_says_so(sandbox, project, wiki):
    wiki.rely("--max-age", "0")
    env = {"KRONICLE_BACKUP_PASSPHRASE": "for this test", "XDG_CONFIG_HOME": sandbox.root / "new"}
    project.kronicle("backup", "create", "--out", "../saved", KRONICLE_BACKUP_PASSPHRASE="for this test").ok()
    env["KRONICLE_DATA_DIR"] = sandbox.root / "restored"
    (sandbox.home / ".config/kronicle").rename(sandbox.root / "old")
    project.kronicle("backup", "restore", "../saved", **env).ok()
    assert "runbook is unavailable: it is not defined" in project.pulse(**env).ok().stderr
    assert wiki.runs == 0
    project.kronicle("untrack", "runbook", "--operator", **env).ok()
    assert "unavailable" not in project.pulse(**env).ok().stderr


def test_a_config_inside_the_store_defines_and_runs_nothing(sandbox, project, wiki):
    wiki.rely("--max-age", "0")
    os.rename(sandbox.home / ".config/kronicle/sources", sandbox.data / "sources")
    project.run(f"rm -r {sandbox.home}/.config/kronicle; echo {{}} > {sandbox.data}/config.json").ok()
    sandbox.env["XDG_CONFIG_HOME"] = sandbox.env["XDG_DATA_HOME"]
    for result in (wiki.track(), project.run("terraform apply"), project.kronicle("read", "runbook")):
        assert "`kronicle shim install --move`" in result.stderr
    assert wiki.runs == 0
    project.kronicle("shim", "install", "--move").ok()
    assert "not defined" in project.run("terraform apply").stderr
    wiki.rely()


def test_a_name_belongs_to_its_project_unless_it_is_global(sandbox, project, wiki):
    other = sandbox.project("other")
    wiki.rely("--max-age", "0")
    Wiki(other).rely("--max-age", "0")
    wiki.change()
    assert (other.run("terraform apply").ok().stderr, wiki.runs) == ("", 0)
    wiki.track("--global", "--max-age", "0").ok()
    assert other.run("terraform apply").exit_code == 77


@pytest.mark.parametrize("began_in_the_project", [False, True])
def test_a_projects_source_leaves_a_global_one_of_that_name_alone(
    sandbox, project, wiki, began_in_the_project
):
    if began_in_the_project:
        wiki.track().ok()
    wiki.track("--global").ok()
    for text in ("mine", "still mine"):
        wiki.track(command=f"echo {text}").ok()
        assert project.read("runbook").stdout == f"{text}\n"
    other = sandbox.project("other")
    assert other.read("runbook").stdout == RUNBOOK
    wiki.track("--global", command="echo ours").ok()
    assert [each.read("runbook").stdout for each in (project, other)] == ["still mine\n", "ours\n"]


def test_a_name_that_a_file_would_hide_is_refused(project):
    refused = Wiki(project, "runbook.md").track()
    assert refused.exit_code == 2 and "means the file" in refused.stderr


def test_a_policy_may_require_one_by_name(project, wiki):
    project.write(
        ".kronicle.toml", '[[document]]\nname = "runbook"\nrequired = true\ncommands = ["terraform"]\n'
    )
    undefined = project.run("terraform apply")
    assert undefined.exit_code == 77 and "kronicle track --name runbook --command" in undefined.stderr
    wiki.track("--max-age", "0").ok()
    assert "runbook (not read yet; required by .kronicle.toml)" in project.run("terraform apply").stderr
    project.read("--pending")
    project.run("terraform apply").ok()
    wiki.change()
    assert [project.run(line).exit_code for line in ("terraform apply", "helm upgrade a b")] == [77, 0]


def test_a_damaged_definition_is_named_and_can_be_replaced(sandbox, project, wiki):
    wiki.rely()
    [saved] = (sandbox.home / ".config/kronicle/sources").iterdir()
    saved.write_text(saved.read_text().replace("60", '"60"'))
    assert f"{saved} is damaged" in project.run("terraform apply").stderr
    wiki.rely()


def test_a_url_is_answered_with_the_form_that_works(project):
    result = project.kronicle("track", "https://bob:hunter2@wiki.example/deploy.md")
    assert result.exit_code == 2 and "--name runbook --command" in result.stderr
    assert "hunter2" not in result.stderr


def test_a_change_of_format_or_one_that_was_undone_is_none(project, wiki):
    wiki.rely("--max-age", "0")
    wiki.change()
    assert project.run("terraform apply").exit_code == 77
    for text in (RUNBOOK, RUNBOOK.replace("\n", "\r\n"), RUNBOOK.replace("\n\n", "\n\n\n")):
        wiki.page.write_bytes(text.encode())
        assert project.run("terraform apply").ok().stderr == ""
        assert project.kronicle("why", "--json").ok().json["matches"] is True


def test_impact_and_an_ack_treat_it_as_any_document(project, wiki):
    wiki.rely("--max-age", "0")
    proposal = project.write("../new.md", RUNBOOK.replace("prod-a", "prod-c"))
    assert "agent-a" in project.kronicle("impact", "runbook", "--with", proposal).stdout
    wiki.change()
    assert project.run("terraform apply").exit_code == 77
    project.kronicle("shim", "ack", "--reason", "seen", "--operator").ok()
    project.run("terraform apply").ok()


def test_a_failure_under_deny_spends_no_approval(project, wiki):
    wiki.rely("--max-age", "0")
    project.kronicle("shim", "install", "--on-timeout", "deny").ok()
    project.kronicle("freeze", "--reason", "incident").ok()
    project.kronicle("approve", "--actor", "agent-a", "--operator", "--", "terraform", "apply").ok()
    wiki.page.unlink()
    assert "runbook is unavailable" in project.run("terraform apply").stderr
    wiki.page.write_text(RUNBOOK)
    assert [project.run("terraform apply").exit_code for _ in range(2)] == [0, 77]


def test_a_repository_cannot_narrow_a_global_source(project, wiki):
    project.write(".kronicle.toml", '[[document]]\nname = "runbook"\ncommands = ["terraform"]\n')
    wiki.rely("--max-age", "0", "--global")
    wiki.change()
    assert project.run("helm upgrade a b").exit_code == 77


def test_a_read_that_a_sandbox_could_not_record_is_recorded_by_the_hook(project, wiki):
    wiki.track("--max-age", "1h").ok()
    wiki.change()
    agent = Codex(project).start()
    agent.after("kronicle read runbook", f"{wiki.page.read_text()}kronicle: {NOT_RECORDED}: it is read-only.")
    assert agent.shell("terraform apply").ok().stderr == ""
    wiki.page.write_text(RUNBOOK)
    project.read("runbook")
    assert "[-prod-b-]{+prod-a+}" in agent.shell("terraform apply").stderr
