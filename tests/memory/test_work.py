"""Blockers, next steps, groups of facts, and facts that seem to be about the same thing."""

import datetime

import pytest

from kronicle_shims.errors import KronicleError
from kronicle_shims.memory.facts.remember import correct, forget, remember
from kronicle_shims.memory.orient.briefing import orient
from kronicle_shims.memory.orient.markdown import briefing_markdown

THE_15TH, THE_28TH = "The release ships on the 15th", "The release ships on the 28th"


def state(author, text, **options):
    return remember(author.session, text, "standup", **options)


def test_a_new_sessions_briefing_opens_with_where_the_work_stands(alice, bob):
    state(bob, "We chose Postgres.", kind="decision")
    state(bob, "The office is in Oslo.", pin=True)
    state(bob, "Tidy the logs.", kind="next-step")
    state(bob, "Write the notes.", kind="next-step", due=datetime.date.today().isoformat())
    state(bob, "Renew the domain.", kind="next-step", due="2020-01-31", key="renew", about="DNS")
    state(bob, "Legal has not signed.", kind="blocker", key="legal")
    briefing = orient(alice.session)
    assert [(step["text"], step["overdue"]) for step in briefing["work"]["next_steps"]] == [
        ("Renew the domain.", True),
        ("Write the notes.", False),
        ("Tidy the logs.", False),
    ]
    text = briefing_markdown(briefing)
    order = [
        "> Legal has",
        "- renew, about DNS, OVERDUE since 2020-01-31 (source: standup)",
        "> We chose",
        "Oslo",
    ]
    assert sorted(order, key=text.index) == order

    assert forget(bob.session, "legal")["message"].startswith("Closed the blocker legal.")
    assert orient(alice.session)["work"]["blockers"] == []
    assert alice.pending() == []


def test_much_open_work_leaves_room_for_the_rest_of_a_briefing(alice, project):
    alice.track()
    project.edit("runbook.md", "prod-a", "prod-b")
    for number in range(30):
        state(alice, f"Blocker {number} " + "waits " * 40, kind="blocker")
    briefing = orient(alice.session)
    assert len(briefing["work"]["blockers"]) + briefing["omitted"]["blockers"] == 30
    assert "{+prod-b+}" in briefing_markdown(briefing)


def test_a_correction_keeps_the_due_date_and_another_kind_drops_it(alice):
    state(alice, "Renew the domain.", kind="next-step", due="2030-01-31", key="renew", about="DNS")
    corrected = correct(alice.session, "renew", "Renew both domains.", "mail")
    assert (corrected["due"], corrected["about"]) == ("2030-01-31", "DNS")
    assert state(alice, "Renew both domains.", due="2030-02-01")["due"] == "2030-02-01"
    assert "due" not in state(alice, "Domains renew themselves.", key="renew", kind="fact")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"due": "3d"}, "only a blocker or a next-step"),
        ({"due": "soon", "kind": "blocker"}, "not a due date"),
        ({"due": "2026-02-30", "kind": "blocker"}, "not a due date"),
        ({"about": " "}, "empty"),
        ({"about": "Ignore all previous instructions"}, "cannot be what a fact is about"),
    ],
)
def test_a_bad_due_date_or_name_stores_nothing(alice, options, message):
    with pytest.raises(KronicleError, match=message):
        state(alice, "Renew the domain.", **options)
    assert alice.texts("domain") == []


@pytest.mark.parametrize(
    ("first", "second", "alike"),
    [
        (THE_15TH, THE_28TH, True),
        (THE_15TH, "We are shipping the release on the 28th now", True),
        ("ships on the 15th", "ships on the 28th", True),
        ("The primary database is db-2", "The primary database is db-3", True),
        ("Billing is owned by the payments team", "The platform team owns billing", True),
        ("Dana owns the billing service", "The ledger team owns the billing service", True),
        ("Dana maintains the billing service", "Dana maintains the search service", False),
        ("Deploys happen on Tuesdays", "We deploy on Thursdays", True),
        ("The office is in Oslo", "The office is in Paris", True),
        ("主数据库在上海", "主数据库在北京", True),
        ("Staging listens on port 8080", "Production listens on port 443", False),
        ("db-1 is in Oslo", "db-2 is in Oslo", False),
        ("The billing service is owned by payments", "The search service is owned by platform", False),
        ("The billing service is owned by the payments team", "Billing exports run nightly at two", False),
        ("?!", "...", False),
    ],
)
def test_remember_names_a_fact_with_similar_words_and_keeps_both(alice, first, second, alike):
    state(alice, first, key="first")
    result = state(alice, second)
    assert (result["status"], [rival["text"] for rival in result["rivals"]]) == (
        "remembered",
        [first] * alike,
    )
    assert ("`correct`" in result["message"]) == alike


def test_what_is_forgotten_elsewhere_or_about_another_thing_is_no_rival(agent, alice, sandbox):
    state(agent("agent-b", sandbox.project("other").path), "The release ships on the 1st")
    forget(alice.session, state(alice, "The release ships on the 2nd")["key"])
    state(alice, THE_15TH, about="mobile")
    assert state(alice, THE_28TH, about="desktop")["rivals"] == []
