import json

import pytest

from kronicle_shims.memory import read
from kronicle_shims.memory.facts import remember
from kronicle_shims.memory.orient.briefing import FOCUSES, orient
from kronicle_shims.memory.orient.markdown import briefing_markdown
from kronicle_shims.memory.verify import verify
from kronicle_shims.memory.write import supersede


def briefings(agent):
    options = {"since_cursor": "none", "include_format_only": True}
    found = [orient(agent.session, focus=focus, **options) for focus in FOCUSES]
    return json.dumps(found) + "".join(map(briefing_markdown, found))


def forgotten(author):
    remember.forget(author.session, "db")


def corrected(author):
    remember.correct(author.session, "db", "The primary is new", "INC-3")


def tombstoned(author):
    supersede.tombstone_block(author.session, author.hit("primary")["block_id"], "gone")


@pytest.mark.parametrize("retract", [forgotten, corrected, tombstoned])
def test_only_who_read_a_retracted_fact_sees_what_it_was(alice, bob, agent, retract):
    remember.remember(bob.session, "The primary is walrus", "INC-1", key="db", pin=True)
    remember.correct(bob.session, "db", "The primary is zebra", "INC-2")
    alice.hit("primary")
    retract(bob)
    shown = briefings(agent("newcomer"))
    assert "zebra" not in shown and "walrus" not in shown and "Replaced or removed" in shown
    read.read_document(alice.session, pending=True).record_or_warn()
    assert "zebra" in briefings(alice) and "walrus" not in briefings(alice)


def test_reading_one_block_does_not_show_another_that_was_rewrapped_and_removed(alice, bob):
    bob.put(markdown="Keep this.\n\n# Walrus\n\nThe zebra is here.\n")
    alice.hit("keep")
    bob.put(markdown="Keep this.\n\n# Walrus\n\nThe zebra\nis here.\n")
    bob.put(markdown="Keep this.\n")
    assert "zebra" not in briefings(alice) and "Walrus" not in briefings(alice)
    assert "zebra" in briefings(bob)


def test_a_note_does_not_give_away_its_forgotten_source(alice, bob):
    remember.remember(bob.session, "The primary is zebra", "INC-1", key="db")
    bob.put("plan", "Migrate on Friday.\n", derived_from=[bob.hit("primary")])
    forgotten(bob)
    assert "zebra" not in briefings(alice)
    hit = alice.hit("migrate")
    checked = verify(alice.session, receipt_id=hit["receipt_id"])
    assert hit["stale_derived"] and checked["stale_derived"] and "zebra" not in json.dumps([hit, checked])
    assert "zebra" in json.dumps(bob.hit("migrate"))
    assert "zebra" not in briefings(alice) + read.read_document(alice.session, pending=True).result["text"]
