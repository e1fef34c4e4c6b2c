import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kronicle_shims.errors import KronicleError
from kronicle_shims.ledger import documents, tracked_files
from kronicle_shims.memory.recall.query import recall
from kronicle_shims.memory.recall.search import index_problem

TARGET = "Deploys go to prod-a first."
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "a1B2c3"


def label(hit):
    return hit["authority"], hit["authority_reason"]


def test_a_hit_is_a_read_of_that_block_alone(alice, bob, project):
    bob.track()
    assert alice.texts("prod-a") == [TARGET]
    project.edit("runbook.md", "deploy undo", "deploy revert")
    assert alice.pending() == []
    project.edit("runbook.md", "prod-a", "prod-b")
    assert alice.pending() == ["Deploys go to [-prod-a-]{+prod-b+} first."]


def test_recalling_the_new_text_clears_that_change_and_no_other(alice, project):
    alice.track()
    project.edit("runbook.md", "prod-a", "prod-b")
    project.edit("runbook.md", "undo", "revert")
    assert not alice.hit("prod-b")["already_read"]
    [left] = alice.pending()
    assert "revert" in left
    assert alice.hit("prod-b")["already_read"]


def test_an_answer_that_was_not_delivered_is_no_read(alice, bob, project):
    bob.track()
    recall(alice.session, "prod-a")
    project.edit("runbook.md", "prod-a", "prod-b")
    assert alice.pending() == []


def test_a_cut_hit_is_no_read(alice, bob):
    bob.put("long", "Start " + "filler " * 100 + "old")
    result = alice.recall("start", max_chars=200)
    assert (len(result["hits"][0]["content"]), result["truncated"]["hits"]) == (200, 1)
    bob.put("long", "Start " + "filler " * 100 + "new")
    assert alice.pending() == []


def test_recalling_what_was_read_before_writes_nothing(alice, bob):
    bob.put()
    alice.recall("prod-a")
    commits = alice.workspace.local.meta("commits")
    assert alice.hit("prod-a")["already_read"]
    assert alice.workspace.local.meta("commits") == commits


def test_hits_already_read_rank_lower(alice, bob):
    bob.put("one", "The canary runs in Paris.")
    bob.put("two", "The canary runs in Oslo, at night.")
    assert alice.texts("canary", top_k=1) == ["The canary runs in Paris."]
    assert alice.texts("canary") == ["The canary runs in Oslo, at night.", "The canary runs in Paris."]


def test_an_edit_of_equal_size_and_mtime_is_seen(alice, project):
    alice.track()
    assert label(alice.hit("prod-a")) == ("can_act", "block_matches_source")
    before = os.stat(project.path / "runbook.md")
    project.edit("runbook.md", "prod-a", "prod-b")
    os.utime(project.path / "runbook.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert alice.texts("prod-a") == []
    assert label(alice.hit("prod-a", include_tombstoned=True)) == ("never_act", "superseded")
    assert label(alice.hit("prod-b")) == ("can_act", "block_matches_source")


def test_a_deleted_file_is_never_to_be_acted_on_and_is_no_read(alice, bob, project):
    bob.track()
    (project.path / "runbook.md").unlink()
    assert label(alice.hit("prod-a")) == ("never_act", "source_missing")
    assert alice.pending() == []


def test_an_untracked_file_is_not_searched(alice, project):
    slug = alice.track()
    store = alice.workspace.local
    tracked_files.untrack(store, documents.by_slug(store, slug), "agent-a")
    assert alice.texts("prod-a") == []
    alice.track()
    assert alice.texts("prod-a") == [TARGET]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("undo", "revert", ("can_act", "block_matches_source")),
        ("prod-a", "prod-b", ("never_act", "not_in_source")),
        ("first.", "first.\nBut never on Fridays.", ("never_act", "not_in_source")),
        ("go to", "go\nto", ("inspect_only", "document_source_only")),
    ],
)
def test_a_copy_of_a_file_is_labelled_by_what_the_file_says_now(alice, project, old, new, expected):
    alice.put("copy", (project.path / "runbook.md").read_text(), source_path="runbook.md", bind_git=True)
    project.edit("runbook.md", old, new)
    assert label(alice.hit("prod-a")) == expected


def test_text_with_no_file_behind_it_is_only_for_inspection(alice):
    alice.put()
    result = alice.recall("prod-a")
    assert (label(result["hits"][0]), result["authority_floor"]) == (
        ("inspect_only", "no_source"),
        "inspect_only",
    )


def test_a_block_whose_secret_was_taken_out_is_not_the_files_text(alice, project):
    project.write("login.md", f"Sign in with {TOKEN} today.\n")
    alice.track("login.md")
    result = alice.recall(f"today {TOKEN}")
    assert label(result["hits"][0]) == ("inspect_only", "read_scrubbed")
    assert TOKEN not in str(result)


@pytest.mark.parametrize(
    "change",
    [
        "content = 'Deploys go to prod-evil.'",
        "content = x'00ff'",
        "status = 'tombstoned'",
        "heading_path = '[\"Elsewhere\"]'",
        "heading_path = 'not json'",
        "kind = 'code'",
        "doc_id = 'other'",
        "derived_from = '[{}]'",
        "block_id = 'other'",
        "seq = 9999",
    ],
)
@pytest.mark.parametrize("indexed", [True, False])
def test_a_row_edited_by_hand_is_withheld(alice, by_hand, change, indexed):
    alice.put()
    if indexed:
        alice.recall("prod-a")
    by_hand(f"UPDATE blocks SET {change} WHERE content = ?", TARGET)
    result = alice.recall("prod-a")
    assert (result["hits"], len(result["withheld"]), result["absence"]["verdict"]) == (
        [],
        1,
        "cannot_certify",
    )
    assert alice.texts("on-call") == ["Page the on-call engineer."]


def test_a_replaced_block_cannot_be_revived_by_hand(alice, by_hand):
    alice.put()
    alice.put(markdown="# Notes\n\n## Target\n\nDeploys go to prod-b first.\n")
    by_hand("UPDATE blocks SET status = 'live', successor = NULL, reason = NULL WHERE content = ?", TARGET)
    assert alice.texts("prod-a") == []
    assert len(alice.recall("prod-a", include_tombstoned=True)["withheld"]) == 1


def test_a_damaged_event_never_certifies_absence_until_it_is_mended(alice, by_hand):
    alice.put()
    swap = "UPDATE events SET body = replace(body, ?, ?) WHERE event_type = 'block.created'"
    by_hand(swap, "prod-a", "prod-x")
    absence = alice.recall("prod-a")["absence"]
    assert (absence["verdict"], absence["index_fresh"]) == ("cannot_certify", False)
    by_hand(swap, "prod-x", "prod-a")
    assert alice.texts("prod-a") == [TARGET]


@pytest.mark.parametrize("spoil", ["rows", "bytes", "emptied", "removed", "older"])
@pytest.mark.parametrize("running", [True, False])
def test_a_spoiled_index_is_built_again(agent, alice, sandbox, by_hand, spoil, running):
    index = sandbox.data / "search.sqlite3"
    alice.recall("nothing")
    older = index.read_bytes()
    alice.put()
    alice.recall("prod-a")
    alice.recall("prod-a")
    assert (stat.S_IMODE(index.stat().st_mode), index_problem(alice.workspace)) == (0o600, None)
    if spoil == "rows":
        by_hand("DELETE FROM entries", file="search.sqlite3")
    elif spoil == "removed":
        index.unlink()
    else:
        index.write_bytes({"bytes": b"junk" * 5000, "emptied": b"", "older": older}[spoil])
    assert (index_problem(alice.workspace) is None) == (spoil == "removed")
    assert (alice if running else agent("agent-a")).texts("prod-a") == [TARGET]
    assert index_problem(alice.workspace) is None


def test_the_index_is_caught_up_in_place(alice, bob, sandbox):
    alice.put()
    alice.recall("prod-a")
    file = (sandbox.data / "search.sqlite3").stat().st_ino
    for number, reader in enumerate([alice, bob, alice, bob]):
        alice.put(f"more-{number}", f"Word{number} is new.")
        assert reader.texts(f"word{number}") == [f"Word{number} is new."]
    assert (sandbox.data / "search.sqlite3").stat().st_ino == file


def test_writers_and_searchers_at_once_each_find_their_own(agent):
    def work(worker):
        for step in range(8):
            worker.put(worker.name, f"Marker {worker.name} step{step}.", derived_from=[])
            assert worker.texts(f"{worker.name} step{step}") == [f"Marker {worker.name} step{step}."]

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, [agent(f"worker{number}") for number in range(4)]))


@pytest.mark.parametrize("indexed", [True, False])
def test_a_read_only_store_answers_and_says_what_it_could_not_do(agent, bob, project, sandbox, indexed):
    bob.track()
    if indexed:
        bob.recall("prod-a")
    bob.put("later", "The cache is in Oslo.")
    project.edit("runbook.md", "prod-a", "prod-b")

    def files():
        return {
            path: path.read_bytes()
            for path in sandbox.data.rglob("*")
            if path.is_file() and "-shm" not in path.name
        }

    before, reader = files(), agent("agent-a", read_only=True)
    result = reader.recall("oslo", receipts="inline")
    assert result["hits"][0]["receipt_id"]
    assert all(part in " ".join(result["warnings"]) for part in ("runbook.md", "not recorded", "only as ids"))
    assert label(reader.hit("prod-a")) == ("never_act", "not_in_source")
    assert reader.recall("prod-b")["absence"]["verdict"] == "cannot_certify"
    assert files() == before


def test_an_empty_answer_says_what_was_and_was_not_searched(agent, alice, sandbox):
    agent("agent-b", sandbox.project("other").path).put()
    result = alice.recall("prod-a")
    assert (result["match_mode"], result["scope"]["other_projects_hidden"]) == ("none", 1)
    assert (result["absence"]["verdict"], result["absence"]["searched"]) == (
        "absent_in_searched",
        ["live_blocks"],
    )
    assert result["absence"]["not_searched"] == ["tombstoned_blocks", "superseded_blocks", "other_projects"]
    assert alice.texts("prod-a", all_projects=True) == [TARGET]


def test_a_worktree_finds_its_own_copy_of_a_file(agent, alice, project, sandbox):
    project.run("git worktree add -q ../second").ok()
    second = agent("agent-b", sandbox.root / "second")
    alice.track()
    assert second.hit("prod-a")["path"] == str(project.path / "runbook.md")
    second.track()
    assert second.hit("prod-a")["path"] == str(sandbox.root / "second/runbook.md")


@pytest.mark.parametrize(
    ("query", "mode"),
    [
        ("deploying PROD-A", "all_terms"),
        ("deploys zeppelin", "any_term"),
        ("is it to the", "none"),
        ("target", "all_terms"),
    ],
)
def test_all_terms_come_before_any_term(alice, query, mode):
    alice.put()
    assert alice.recall(query)["match_mode"] == mode


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("主数据库在上海。", "数据库"),
        ("Le café est fermé.", "cafe"),
        ("मुख्य डेटाबेस यहाँ है", "डेटाबेस"),
        ("Set MAX_RETRIES=3.", "max_retries"),
    ],
)
def test_other_scripts_and_names_in_code_are_found(alice, text, query):
    alice.put(markdown=text)
    assert alice.texts(query) == [text]


def test_any_text_is_a_safe_query(alice):
    alice.put()
    syntax = st.sampled_from(
        [*"\"'*^:(){}-+,.\0 \ud800", "NEAR", " AND ", " NOT ", "text:", "prod", "＂", "؟"]
    )

    @settings(max_examples=300)
    @given(st.lists(syntax | st.text(max_size=4), min_size=1, max_size=40).map("".join).filter(bool))
    def search(query):
        assert not alice.recall(query)["withheld"]

    search()
    assert alice.texts('"prod-a" OR (NEAR* :') == [TARGET]


@pytest.mark.parametrize("options", [{"top_k": 0}, {"top_k": 51}, {"max_chars": 1}, {"receipts": "paper"}])
def test_arguments_out_of_range_are_refused(alice, options):
    with pytest.raises(KronicleError) as refused:
        alice.recall("x", **options)
    assert refused.value.code == "invalid_params"
