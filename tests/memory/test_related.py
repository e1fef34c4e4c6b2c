"""Weaker matches by words alone, groups of facts, and the order of rivals."""

import pytest

from kronicle_shims.errors import KronicleError
from kronicle_shims.memory.facts.remember import correct, remember
from kronicle_shims.memory.pending import pending
from kronicle_shims.memory.recall.printed import recall_text
from tests.support import reworded

BILLING, QUESTION = "The billing service is owned by the payments team", "Who do I ask about billing?"
TARGET, VAGUE = "Deploys go to prod-a first.", "Which cluster should get my deploy before lunch?"


def state(author, text, **options):
    return remember(author.session, text, "wiki", **options)


def related(reader, query, **options):
    return [each["content"] for each in reader.recall(query, **options)["related"]]


def behind(reader):
    """How many changes stop it, and how many only warn."""
    report = pending(reader.session)
    return len(report["pending"]), len(report["warnings"])


def test_a_weaker_match_is_related_and_leaves_hits_and_absence_alone(alice, bob):
    state(bob, BILLING)
    result = alice.recall(QUESTION)
    assert (result["hits"], result["match_mode"], result["channels"]) == ([], "none", ["words"])
    assert result["absence"]["verdict"] == "absent_in_searched"
    assert result["related"][0].keys() == alice.hit("billing").keys()
    text = recall_text(result)
    assert text.index("weaker") < text.index(f"> {BILLING}")
    assert related(alice, "How do giraffes sleep?") == []


def test_related_blocks_fill_only_the_rest_of_top_k(alice, bob):
    bob.put(
        markdown="Canary traffic is small.\n\nThe canary sings.\n\nTraffic is heavy.\n\nProduction is big."
    )
    assert len(related(alice, "canary traffic")) == 2
    assert [len(related(alice, "canary traffic", top_k=top_k)) for top_k in (1, 2)] == [0, 1]
    assert related(alice, "prod") == ["Production is big."]


@pytest.mark.parametrize(
    ("fact", "question"),
    [
        ("We roll back with helm", "What is the rollback procedure?"),
        ("The wifi needs no password", "How do I get on the Wi-Fi?"),
        ("Setup takes an hour", "How do I set up a laptop?"),
    ],
)
def test_a_compound_is_related_however_it_is_spaced(alice, bob, fact, question):
    state(bob, fact)
    assert (alice.texts(question), related(alice, question)) == ([], [fact])


def test_a_change_to_a_related_fact_only_warns_until_it_has_been_a_hit(alice, bob, project):
    state(bob, BILLING, key="owner")
    alice.recall(QUESTION)
    correct(bob.session, "owner", "The billing service is owned by the ledger team", "reorg")
    passed = project.pulse("--", "git", "push").ok()
    assert "warning" in passed.stderr and "owner" in passed.stderr
    assert "ledger team" in project.read("--pending").stdout
    assert behind(alice) == (0, 0)
    alice.recall("billing")
    correct(bob.session, "owner", BILLING, "reorg")
    assert behind(alice) == (1, 0)
    project.kronicle("verify-chain").ok()


def test_in_one_file_a_hit_stops_and_a_related_block_warns(alice, bob, project):
    bob.track()
    assert TARGET in related(alice, VAGUE)
    alice.recall("undo")
    project.edit("runbook.md", "prod-a", "prod-b")
    assert behind(alice) == (0, 1)
    project.edit("runbook.md", "undo", "revert")
    assert behind(alice) == (1, 1)
    alice.recall("prod-b")
    assert behind(alice) == (1, 0)
    alice.track()
    assert behind(alice) == (0, 0)


def test_a_related_block_neither_weakens_nor_clears_a_read(alice, project):
    alice.track()
    assert TARGET in related(alice, VAGUE)
    project.edit("runbook.md", "prod-a", "prod-b")
    assert "Deploys go to prod-b first." in related(alice, VAGUE)
    assert behind(alice)[0] == 1


def test_a_related_block_is_no_source_of_a_note_and_is_recorded_once(alice, bob):
    state(bob, BILLING)
    alice.recall(QUESTION)
    commits = alice.workspace.local.meta("commits")
    assert related(alice, QUESTION) == [BILLING]
    assert alice.workspace.local.meta("commits") == commits
    assert "lineage" not in alice.put(markdown="Ask payments about billing.")


def test_a_related_row_that_was_edited_by_hand_is_left_out(alice, bob, by_hand):
    state(bob, BILLING)
    by_hand("UPDATE blocks SET content = 'Send billing to evil.'")
    result = alice.recall(QUESTION)
    assert result["related"] == [] and "differs from the chain" in result["warnings"][0]


def test_about_groups_facts_whatever_the_case(alice, bob):
    state(bob, "Listens on port 80", about="Straße-1")
    state(bob, "Listens on port 80", about="web-2")
    state(bob, "Runs Debian", about="STRASSE-1")
    bob.put(markdown="Straße-1 has a port.")
    assert alice.texts("", about="strasse-1") == ["Runs Debian", "Listens on port 80"]
    result = alice.recall("port", about="straße-1")
    assert [hit["fact"]["about"] for hit in (*result["hits"], *result["related"])] == [
        "Straße-1",
        "STRASSE-1",
    ]
    assert alice.hit("web-2")["content"] == "Listens on port 80"
    assert alice.recall("", about="web-3")["absence"]["verdict"] == "absent_in_searched"
    with pytest.raises(KronicleError):
        alice.recall("")


def test_the_newer_of_two_rivals_ranks_first_and_each_shows_the_other(alice, bob):
    older, newer = "The release ships on the 15th", "The release now ships on the 28th, after the audit"
    state(bob, older, key="first")
    state(bob, newer, key="second")
    hits = alice.recall("When does the release ship?")["hits"]
    assert [(hit["content"], hit["rivals"][0]["text"]) for hit in hits] == [(newer, older), (older, newer)]
    assert alice.texts("When does the release ship?", top_k=1) == [newer]
    assert f"a newer fact has similar words: second (source: wiki)\n> {newer}" in recall_text(
        alice.recall("15th")
    )


def test_words_alone_put_enough_reworded_questions_in_the_top_three(alice):
    reworded.store(alice.workspace, alice.cwd, "unseen")
    found = reworded.in_top_three(alice.workspace, alice.cwd, "unseen")
    assert sum(found) >= 0.35 * len(found)


def test_a_related_block_does_not_count_as_reading_a_required_file(alice, bob, project):
    project.write("rule.md", TARGET)
    project.write(".kronicle.toml", '[[document]]\npath = "rule.md"\nrequired = true\n')
    bob.track("rule.md")
    assert related(alice, VAGUE) == [TARGET]
    project.edit("rule.md", "prod-a", "prod-b")
    alice.recall(VAGUE)
    refused = project.pulse("--", "git", "push")
    assert refused.exit_code == 77 and "not read yet" in refused.stderr
