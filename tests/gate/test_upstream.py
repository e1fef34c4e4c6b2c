import os

import pytest

from kronicle_shims.ledger import file_text, tracked_files
from kronicle_shims.ledger.readers import record_read
from kronicle_shims.store.workspace import Workspace
from tests.support.sandbox import Project


@pytest.fixture
def teammate(sandbox, project):
    project.write(".kronicle.toml", 'upstream = "origin/main"\n')
    project.run("git add . && git commit -qm policy").ok()
    remote = project.add_origin()
    sandbox.run(["git", "clone", "-q", remote, "theirs"]).ok()
    project.read("runbook.md")
    theirs = Project(sandbox, sandbox.root / "theirs")

    def push(old, new):
        theirs.edit("runbook.md", old, new)
        theirs.run("git commit -qam edit && git push -q", GIT_AUTHOR_NAME="teammate", KRONICLE_ACTOR="t").ok()
        return theirs.run("git rev-parse --short HEAD").stdout.strip()

    return push


def age_last_fetch(project, seconds=1):
    for path in (project.path / ".git").rglob("*"):
        os.utime(path, (seconds, seconds))


def test_a_teammates_change_is_pending_once_fetched_and_until_its_text_is_read(project, teammate):
    commit = teammate("prod-a", "prod-b")
    assert project.pulse().exit_code == 0
    project.run("git fetch -q").ok()
    refused = project.pulse()
    assert refused.exit_code == 77
    assert all(part in refused.stderr for part in ("[-prod-a-]{+prod-b+}", "teammate", commit, "s ago"))
    project.read("runbook.md")
    assert project.pulse().exit_code == 77
    assert "Deploys go to prod-b first." in project.read("--pending").stdout
    assert project.pulse().exit_code == 0
    project.run("git merge -q origin/main").ok()
    assert project.pulse().exit_code == 0


def test_merging_and_reading_clears_it(project, teammate):
    teammate("prod-a", "prod-b")
    project.run("git pull -q").ok()
    assert project.pulse().exit_code == 77
    project.read("runbook.md")
    assert project.pulse().exit_code == 0


def test_a_second_change_shows_only_what_is_new(project, teammate):
    teammate("prod-a", "prod-b")
    project.run("git fetch -q && kronicle read --pending").ok()
    teammate("\n\nRun `deploy undo`.", "")
    project.run("git fetch -q").ok()
    assert [(item["change"], item["cause"]) for item in project.pending()] == [("tombstoned", "upstream")]


def test_a_format_only_change_is_none(project, teammate):
    teammate("go to prod-a", "go to\nprod-a")
    project.run("git fetch -q").ok()
    assert project.pulse().exit_code == 0


def test_the_actors_own_edits_do_not_count_even_when_squashed(project, teammate):
    project.edit("runbook.md", "prod-a", "prod-b")
    project.write("runbook.md", (project.path / "runbook.md").read_text() + "\nNot pushed yet.\n")
    project.run("git commit -qam mine && kronicle read runbook.md").ok()
    teammate("prod-a", "prod-b")
    project.run("git fetch -q").ok()
    assert project.pending() == []
    teammate("deploy undo", "deploy revert")
    project.run("git fetch -q").ok()
    assert [item["new_text"] for item in project.pending()] == ["Run `deploy revert`."]


@pytest.mark.parametrize("is_changed", [False, True])
def test_while_the_ref_stands_still_a_check_starts_no_git(sandbox, project, teammate, is_changed):
    if is_changed:
        teammate("prod-a", "prod-b")
    project.run("git fetch -q && git pack-refs --all").ok()
    expected = project.pulse().exit_code
    project.run("git commit -q --allow-empty -m work").ok()
    calls = sandbox.fake("git")
    assert (project.pulse().exit_code, calls()) == (expected, [])
    assert expected == (77 if is_changed else 0)


def test_going_back_to_an_old_commit_moves_the_merge_base(project, teammate):
    teammate("prod-a", "prod-b")
    project.run("git pull -q && kronicle read runbook.md && kronicle pulse").ok()
    project.run("git reset -q --hard HEAD~ && kronicle read runbook.md").ok()
    assert project.pulse().exit_code == 77


@pytest.mark.parametrize(
    "checkout",
    ["git fetch -q && git worktree add -q ../fresh origin/main", "git clone -q ../repo.git ../fresh"],
)
def test_a_fresh_checkout_does_not_excuse_what_was_read_in_an_old_one(sandbox, project, teammate, checkout):
    project.run("git commit -q --allow-empty -m unpushed").ok()
    teammate("prod-a", "prod-b")
    project.run(checkout).ok()
    fresh = Project(sandbox, sandbox.root / "fresh")
    assert "[-prod-a-]{+prod-b+}" in fresh.pulse().stderr
    fresh.read("--pending")
    assert fresh.pulse().exit_code == 0


def test_what_was_read_in_a_newer_clone_is_not_behind_an_older_ones_ref(sandbox, project, teammate):
    teammate("prod-a", "prod-b")
    project.run("git fetch -q").ok()
    teammate("prod-b", "prod-c")
    project.read("../theirs/runbook.md", KRONICLE_ACTOR="b")
    assert project.pulse(KRONICLE_ACTOR="b").exit_code == 0


def test_one_reading_covers_a_required_document_and_its_upstream_change(project, teammate):
    required = '[[document]]\npath = "runbook.md"\nrequired = true\n'
    teammate("prod-a", "prod-b")
    project.run("git fetch -q").ok()
    project.write(".kronicle.toml", 'upstream = "origin/main"\n' + required)
    assert "prod-b" in project.read("--pending", KRONICLE_ACTOR="new").stdout
    assert project.pulse(KRONICLE_ACTOR="new").exit_code == 0


def test_being_shown_upstreams_change_to_a_part_does_not_cover_the_rest(sandbox, project, teammate):
    with Workspace(str(sandbox.data)) as workspace:
        source = file_text.load(str(project.path / "runbook.md"), workspace.key)
        document = tracked_files.track(workspace.local, source, "b")
        record_read.record(
            workspace.local, "b", [record_read.Shown(document, source, ordinals=[2])], via="read"
        )
    teammate("prod-a", "prod-b")
    teammate("deploy undo", "deploy revert")
    project.run("git fetch -q").ok()
    assert "revert" not in project.read("--pending", KRONICLE_ACTOR="b").stdout
    assert project.pending(KRONICLE_ACTOR="b") == []
    project.read("runbook.md", KRONICLE_ACTOR="b")
    assert [item["new_text"] for item in project.pending(KRONICLE_ACTOR="b")] == ["Run `deploy revert`."]
    project.read("--pending", KRONICLE_ACTOR="b")
    assert project.pending(KRONICLE_ACTOR="b") == []


@pytest.mark.parametrize("edit", [("prod-a", "prod-b"), ("first.\n", "first.\n\nSkip the canary.\n")])
def test_the_revert_of_an_upstream_text_that_was_shown_is_a_change(project, teammate, edit):
    teammate(*edit)
    project.run("git fetch -q && kronicle read --pending").ok()
    teammate(*reversed(edit))
    project.run("git fetch -q").ok()
    assert [item["cause"] for item in project.pending()] == ["upstream"]
    project.read("--pending")
    assert project.pulse().exit_code == 0


def test_a_text_that_was_shown_and_merged_stays_known_after_the_next_one(project, teammate):
    teammate("prod-a", "prod-b")
    project.run("git fetch -q && kronicle read --pending && git merge -q origin/main").ok()
    teammate("prod-b", "prod-c")
    project.run("git fetch -q && kronicle read --pending").ok()
    assert project.pulse().exit_code == 0


def test_a_reading_that_uncovers_an_upstream_change_says_that_more_remains(project, teammate):
    project.write("other.md", "Another text.\n")
    project.run("ln -s other.md link.md && kronicle read link.md", KRONICLE_ACTOR="b").ok()
    teammate("prod-a", "prod-b")
    project.run("git fetch -q && ln -sf runbook.md link.md").ok()
    pages = [project.read("--pending", KRONICLE_ACTOR="b").stdout for _ in range(2)]
    assert ["1 more change remains" in page for page in pages] == [True, False]
    assert project.pulse(KRONICLE_ACTOR="b").exit_code == 0


def test_fetching_is_opt_in_waits_its_interval_and_moves_no_ref(project, teammate):
    project.kronicle("shim", "install", "--fetch", "5m").ok()
    teammate("prod-a", "prod-b")
    refs = project.run("git for-each-ref").stdout
    assert project.pulse().exit_code == 0
    age_last_fetch(project)
    assert [project.pulse().exit_code for _ in range(2)] == [77, 77]
    assert project.run("git for-each-ref").stdout == refs
    project.read("--pending")
    assert project.pulse().exit_code == 0


@pytest.mark.parametrize("harm", ["remote.origin.url ../nowhere", "remote.origin.uploadpack 'sleep 60 #'"])
def test_a_fetch_that_fails_or_hangs_is_said_aloud(project, teammate, harm):
    project.kronicle("shim", "install", "--fetch", "5m", "--on-timeout", "deny").ok()
    project.run(f"git config {harm}").ok()
    age_last_fetch(project)
    assert "fetch of origin/main failed" in project.pulse(KRONICLE_SHIM_TIMEOUT="6").ok().stderr


def test_a_fetch_dated_by_a_fast_clock_does_not_put_off_the_next(project, teammate):
    project.kronicle("shim", "install", "--fetch", "5m").ok()
    teammate("prod-a", "prod-b")
    age_last_fetch(project, 4_000_000_000)
    assert project.pulse().exit_code == 77


def test_an_upstream_that_does_not_exist_is_a_mistake(project, teammate):
    project.write(".kronicle.toml", 'upstream = "origin/mian"\n')
    refused = project.pulse()
    assert (refused.exit_code, "`upstream`" in refused.stderr) == (77, True)
