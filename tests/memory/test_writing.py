import pytest

from kronicle_shims.errors import KronicleError
from kronicle_shims.hashing import content_hash
from kronicle_shims.ledger import chain
from kronicle_shims.memory import pending, read
from kronicle_shims.memory.verify import verify
from kronicle_shims.memory.write.supersede import supersede_block, tombstone_block

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "a1B2c3"


def code_of(call, *arguments, **options):
    with pytest.raises(KronicleError) as refused:
        call(*arguments, **options)
    return refused.value.code


def ids(result):
    return [block["block_id"] for block in result["blocks"]]


def source(hit):
    return {"block_id": hit["block_id"], "content_hash": hit["content_hash"]}


def test_a_put_lists_what_became_of_each_block(alice):
    first = alice.put(markdown="# A\n\nOne is here.\n\n# B\n\nTwo.\n")
    second = alice.put(markdown="# A\n\nOne is there.\n\n# B\n")
    assert [block["status"] for block in second["blocks"]] == [
        "unchanged",
        "created",
        "unchanged",
        "tombstoned",
    ]
    assert second["blocks"][1]["supersedes"] == ids(first)[1]
    assert second["block_counts"] == {"total": 4, "listed": 4, "added": 1, "kept": 2, "retired": 2}
    again = alice.put(markdown="# A\n\nOne is there.\n\n# B\n")
    assert (again["events"], again["block_counts"]["kept"], again["block_counts"]["total"]) == (0, 3, 3)
    assert read.blocks_page(alice.session, "notes", 1, 0)["blocks"] == first["blocks"]


def test_a_long_list_of_blocks_continues_in_pages(alice):
    result = alice.put("a/b", "\n\n".join(f"Line {number}." for number in range(1150)))
    assert (len(result["blocks"]), result["blocks_next"]) == (100, "kronicle://docs/a%2Fb/blocks/1/100")
    page = read.blocks_page(alice.session, "a/b", 1, 100)
    assert (page["blocks"][0]["ordinal"], len(page["blocks"]), page["next"][-5:]) == (100, 1000, "/1100")


def test_a_repeated_key_appends_nothing(alice):
    alice.put(markdown="One.", idempotency_key="k")
    alice.put(markdown="Two.")
    assert alice.put(markdown="One.", idempotency_key="k")["events"] == 0


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"slug": "Bad Slug"}, "invalid_slug"),
        ({"slug": "facts/global/x"}, "invalid_slug"),
        ({"markdown": " \n"}, "empty_content"),
        ({"markdown": "x" * 2_000_001}, "document_too_large"),
        ({"markdown": f"Use {TOKEN}."}, "secret_detected"),
        ({"bind_git": True}, "invalid_source"),
        ({"source_path": "missing.md"}, "invalid_source"),
        ({"derived_from": [{"block_id": "x", "content_hash": "0" * 64}]}, "invalid_lineage"),
    ],
)
def test_a_bad_put_is_refused_and_leaves_nothing(alice, options, code):
    assert code_of(alice.put, **options) == code
    assert read.list_documents(alice.session) == []


def test_secrets_are_redacted_on_request(alice):
    result = alice.put(markdown=f"Use {TOKEN}.", redact_secrets=True)
    assert result["redactions"][0]["field"] == "markdown"
    assert code_of(supersede_block, alice.session, ids(result)[0], "Fine.", TOKEN) == "secret_detected"
    assert supersede_block(alice.session, ids(result)[0], f"Now {TOKEN}", "why", redact_secrets=True)[
        "redactions"
    ]
    assert TOKEN not in str(alice.workspace.local.query("SELECT body FROM events"))


@pytest.mark.parametrize(
    ("before", "at", "content", "after"),
    [
        ("# A\n\nOne.\n\n\nTwo.\n", 1, "Uno.", "# A\n\nUno.\n\n\nTwo.\n"),
        ("## A\nOne.\n", 0, "B", "## B\nOne.\n"),
        ("## A\nOne.\n", 0, "# B", "# B\nOne.\n"),
        ("One.\n\nTwo.", 0, "```\ncode\n```\n\nMore.", "```\ncode\n```\n\nMore.\n\nTwo."),
        ("One.\n```\ncode\n```\nTwo.\n", 1, "Prose.", "One.\n\nProse.\n\nTwo.\n"),
        ("Same.\n\nSame.\n\nSame.\n", 0, "Other.", "Other.\n\nSame.\n\nSame.\n"),
        ("Same.\n\nSame.\n", 0, None, "Same.\n"),
        ("Same.\n\nSame.\n", 1, None, "Same.\n"),
        ("One.\n# A\nTwo.\n", 1, None, "One.\n\nTwo.\n"),
        ("Only.\n", 0, None, ""),
    ],
)
def test_a_block_write_ends_that_very_block(alice, before, at, content, after):
    block_id = ids(alice.put(markdown=before))[at]
    if content is None:
        tombstone_block(alice.session, block_id, "why")
    else:
        supersede_block(alice.session, block_id, content, "why")
    assert alice.text_of() == after
    assert code_of(tombstone_block, alice.session, block_id, "again") == "block_not_live"
    assert alice.pending() == []


@pytest.mark.parametrize("content", ["```\nnever closed", "One.", "One.  ", " "])
def test_a_write_that_swallows_its_neighbours_or_says_nothing_new_is_refused(alice, content):
    result = alice.put(markdown="One.\n\nTwo.\n")
    code_of(supersede_block, alice.session, ids(result)[0], content, "why")
    assert pending.pending(alice.session)["head"] == result["head"]


def test_the_second_of_two_writers_is_pointed_to_the_current_block(alice, bob):
    block_id = ids(alice.put())[2]
    won = supersede_block(bob.session, block_id, "Deploys go to prod-b first.", "moved")
    with pytest.raises(KronicleError, match=won["new_block_id"]):
        supersede_block(alice.session, block_id, "Deploys go to prod-c first.", "moved")
    assert code_of(tombstone_block, alice.session, "nothing", "why") == "unknown_block"


def test_a_block_of_a_tracked_file_is_not_written_to(alice):
    alice.track()
    with pytest.raises(KronicleError, match="Edit the file"):
        supersede_block(alice.session, alice.hit("prod-a")["block_id"], "Other.", "why")


def test_a_block_write_is_its_authors_read_of_that_edit_only(agent, alice, bob):
    blocks = ids(alice.put())
    supersede_block(bob.session, blocks[2], "Deploys go to prod-b first.", "moved")
    mine = supersede_block(alice.session, blocks[4], "Page nobody.", "quiet")
    assert alice.pending() == ["Deploys go to [-prod-a-]{+prod-b+} first."]
    assert bob.pending() == []
    tombstone_block(agent("agent-c").session, mine["new_block_id"], "gone")
    assert len(alice.pending()) == 2


def test_a_note_goes_stale_with_its_source_and_its_readers_are_stopped(agent, alice, bob, project):
    agent("owner").track()
    hit = alice.hit("prod-a")
    alice.put("summary", "We ship to the first cluster.", derived_from=[source(hit)])
    note = bob.hit("cluster")
    assert bob.pending() == []
    project.edit("runbook.md", "prod-a", "prod-b")
    assert bob.pending() == ["Deploys go to [-prod-a-]{+prod-b+} first."]
    stale = bob.hit("cluster")
    assert (stale["authority_reason"], stale["stale_derived"][0]["inferred"]) == ("stale_derived", False)
    assert verify(bob.session, receipt_id=note["receipt_id"])["status"] == "STALE_SOURCE"
    read.read_document(bob.session, pending=True).record()
    assert bob.pending() == []


def test_sources_are_inferred_from_what_the_author_had_just_recalled(agent, alice, bob, project):
    bob.track()
    hit = alice.hit("prod-a")
    written = agent("agent-a").put("summary", "We ship to the first cluster.")
    assert written["lineage"] == {"derived_from": [source(hit)], "inferred": True}
    assert alice.put("summary", "We ship to the first cluster.")["events"] == 0
    assert "lineage" not in alice.put("lunch", "Lunch is at noon.")
    assert "lineage" not in alice.put("own", "Deploys are fun.", derived_from=[])
    assert "lineage" not in bob.put("other", "Deploys are dull.")
    project.edit("runbook.md", "prod-a", "prod-b")
    assert bob.hit("cluster")["stale_derived"][0]["inferred"]


def test_a_rewritten_note_keeps_watching_its_source(alice, bob, project):
    bob.track()
    block_id = ids(alice.put("summary", "We use cluster A.", derived_from=[source(bob.hit("prod-a"))]))[0]
    project.edit("runbook.md", "prod-a", "prod-b")
    bob.recall("prod-b")
    supersede_block(alice.session, block_id, "We use cluster B.", "it moved")
    assert bob.hit("cluster")["authority"] == "inspect_only"
    project.edit("runbook.md", "prod-b", "prod-c")
    assert bob.hit("cluster")["authority"] == "never_act"


def test_a_document_from_kronicle_lite_with_a_gap_in_its_ordinals_is_read_and_written(alice, bob):
    texts, common = ["One.", "Two.", "Three.", "Four."], {"doc_id": "d", "doc_slug": "old"}

    def version(revision, kept):
        markdown = "\n\n".join(kept) + "\n"
        fields = {"doc_id": "d", "slug": "old", "title": "Old", "revision": revision}
        return {**fields, "markdown": markdown, "markdown_hash": content_hash(markdown)}

    shape = {**common, "revision": 1, "kind": "paragraph", "level": 0, "heading_path": []}
    drafts = [("document.put", {**version(1, texts), "block_ids": ["b0", "b1", "b2", "b3"], "carried": []})]
    drafts += [
        (
            "block.created",
            {**shape, "block_id": f"b{n}", "ordinal": n, "content": t, "content_hash": content_hash(t)},
        )
        for n, t in enumerate(texts)
    ]
    drafts += [("block.tombstoned", {**common, "block_id": "b0", "revision": 2, "reason": "gone"})]
    drafts += [("document.revised", {**version(2, texts[1:]), "cause": "tombstone_block"})]
    chain.append(alice.workspace.local, "lite", drafts)
    assert alice.texts("three") == ["Three."]
    supersede_block(bob.session, "b3", "Four, changed.", "why")
    assert alice.pending() == []
    supersede_block(bob.session, "b2", "Three, changed.", "why")
    assert len(alice.pending()) == 1


def test_a_slug_is_never_taken_for_a_path(alice, project):
    alice.put("runbook.md", "Stored.")
    assert alice.text_of("runbook.md") == "Stored."
    assert code_of(read.read_document, alice.session, "../repo/runbook.md") == "unknown_document"
    served = read.read_document(alice.session, path="runbook.md")
    served.record()
    project.edit("runbook.md", "prod-a", "prod-b")
    assert len(alice.pending()) == 1
    assert "prod-b" in alice.text_of(served.result["doc_slug"])
