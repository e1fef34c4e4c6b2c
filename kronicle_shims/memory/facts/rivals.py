"""Facts that seem to be about the same thing. Only their words are compared: nothing here knows which is true."""

import re
from collections.abc import Sequence

from kronicle_shims.gate.scope import Scope
from kronicle_shims.ledger import catalog, proof
from kronicle_shims.ledger.proof import Proven
from kronicle_shims.memory.answers import TypedDict, excerpt
from kronicle_shims.memory.facts import stored_facts
from kronicle_shims.memory.recall import words

_MOST_NAMED = 3
_MOST_CHECKED = 50


class Rival(TypedDict):
    key: str
    id: str
    text: str
    source: str
    updated_at: str
    newer: bool


def find(scope: Scope, found: Sequence[Proven]) -> dict[str, list[Proven]]:
    """For each live fact among the blocks, by its block's id, the newest few that are like it."""
    facts = [each for each in found if _can_have_rivals(each)]
    if not facts:
        return {}
    outlines = [words.outline(fact.row.content) for fact in facts]
    # This is far cheaper than an outline.
    shares_a_word = re.compile(
        "|".join({re.escape(topic) for own in outlines for topic in own.topics})
    ).search
    values = catalog.live_fact_values(facts[0].store)
    known = [(block_id, words.outline(text)) for block_id, text in values if shares_a_word(text.lower())]
    rivals = {}
    for fact, own in zip(facts, outlines, strict=True):
        ids = [block_id for block_id, other in known if _alike(own, other) and block_id != fact.row.block_id]
        checked = proof.prove(fact.store, ids[:_MOST_CHECKED]).values()
        others = [each for each in checked if isinstance(each, Proven) and _stand_together(scope, fact, each)]
        rivals[fact.row.block_id] = sorted(others, key=lambda each: -each.row.seq)[:_MOST_NAMED]
    return rivals


def shown(rival: Proven, beside: Proven) -> Rival:
    fact = stored_facts.fact_of(rival.document)
    return {
        "key": fact["key"],
        "id": rival.document.doc_id,
        "text": excerpt(rival.row.content, 300),
        "source": fact["source"],
        "updated_at": rival.document.updated_at,
        "newer": rival.row.seq > beside.row.seq,
    }


def _alike(one: words.Outline, other: words.Outline) -> bool:
    """Half of their words are shared, and so is what each starts with. For a close pair, one start is enough."""
    starts = (one.subject in other.topics) + (other.subject in one.topics)
    if not starts:
        return False
    shared = one.topics & other.topics
    is_close = shared in (one.topics, other.topics) or len(one.topics ^ other.topics) == 2
    return (starts == 2 or is_close) and 4 * len(shared) >= len(one.topics) + len(other.topics)


def _can_have_rivals(proven: Proven) -> bool:
    """Two blockers or next steps can both hold, however alike they are."""
    fact = proven.document.described.get("fact")
    return bool(fact and proven.is_live and fact["kind"] not in stored_facts.OPEN_KINDS)


def _stand_together(scope: Scope, fact: Proven, other: Proven) -> bool:
    one, two = fact.document, other.document
    return (
        _can_have_rivals(other)
        and scope.covers(two.project)
        and (not (one.root and two.root) or stored_facts.is_at_home(two, one.project))
        and stored_facts.may_be_about(two, stored_facts.fact_of(one).get("about"))
    )
