"""Where the work stands: open blockers and next steps, and the latest decisions."""

from collections.abc import Sequence

from kronicle_shims import times
from kronicle_shims.ledger import documents
from kronicle_shims.ledger.documents import Document
from kronicle_shims.memory.answers import TypedDict, excerpt
from kronicle_shims.memory.facts import due_dates, stored_facts
from kronicle_shims.memory.facts.stored_facts import Fact
from kronicle_shims.memory.orient.budget import Budget
from kronicle_shims.store.base import Store

_MOST_DECISIONS = 5


class WorkItem(Fact):
    text: str
    updated_at: str
    overdue: bool


class Work(TypedDict):
    blockers: list[WorkItem]
    next_steps: list[WorkItem]
    decisions: list[WorkItem]


def standing(present: Sequence[tuple[Store, Document]], budget: Budget) -> Work:
    """`present` is newest first. What is due comes first, from the earliest, and then the rest as it was written."""
    by_kind: dict[str, list[tuple[Store, Document]]] = {kind: [] for kind in stored_facts.KINDS}
    for store, document in present:
        if fact := document.described.get("fact"):
            by_kind.setdefault(fact["kind"], []).append((store, document))
    blockers, steps = (sorted(by_kind[kind], key=_urgency) for kind in stored_facts.OPEN_KINDS)
    return {
        "blockers": budget.take("blockers", blockers, _item, share=0.4),
        "next_steps": budget.take("next_steps", steps, _item, share=0.5),
        "decisions": budget.take("decisions", by_kind["decision"][:_MOST_DECISIONS], _item, share=0.5),
    }


def _urgency(pair: tuple[Store, Document]) -> tuple[float, int]:
    return due_dates.deadline(stored_facts.fact_of(pair[1]).get("due")), pair[1].seq


def _item(pair: tuple[Store, Document]) -> WorkItem:
    store, document = pair
    fact = stored_facts.fact_of(document)
    return {
        **fact,
        "text": excerpt(documents.text_at(store, document.seq).strip(), 500),
        "updated_at": document.updated_at,
        "overdue": due_dates.deadline(fact.get("due")) < times.now(),
    }
