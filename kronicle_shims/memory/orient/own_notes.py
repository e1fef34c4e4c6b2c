"""The notes that an actor wrote, handed back to it with the words in them that have since been retracted."""

from dataclasses import dataclass
from itertools import islice

from kronicle_shims.ledger import documents, events, history
from kronicle_shims.ledger.documents import Document
from kronicle_shims.memory.answers import excerpt
from kronicle_shims.memory.blocks.retracted import Screen
from kronicle_shims.memory.orient import retractions
from kronicle_shims.memory.orient.changes import Happening
from kronicle_shims.memory.orient.fields import CarriedNote, StaleTerm
from kronicle_shims.memory.recall import words
from kronicle_shims.secrets.masking import mask
from kronicle_shims.store.base import Store

_MOST_NOTES = 20
_MOST_RETRACTIONS = 50
_MOST_TERMS = 5
_SHOWN_CHARACTERS = 400


@dataclass
class _Lost:
    """The terms that a retraction took out of its document altogether."""

    happening: Happening
    terms: set[str]
    now: str | None


def carried(
    actor: str, screen: Screen, present: list[tuple[Store, Document]], ended: list[Happening]
) -> list[CarriedNote]:
    """Those with stale terms first, then the newest."""
    own = list(islice((pair for pair in present if _is_note_by(actor, *pair)), _MOST_NOTES))
    lost = [_lost(screen, happening) for happening in ended[:_MOST_RETRACTIONS]] if own else []
    return sorted((_carried(*pair, lost) for pair in own), key=lambda note: not note["stale_terms"])


def _is_note_by(actor: str, store: Store, document: Document) -> bool:
    if document.state != documents.STORED or {"fact", "source"} & document.described.keys():
        return False
    return history.is_by(store, document.seq, actor)


def _lost(screen: Screen, happening: Happening) -> _Lost:
    old, new = retractions.blocks_of(happening)
    if old is None:
        return _Lost(happening, set(), None)
    remaining = old.layout.text.lower()
    terms = {term for term in words.significant(mask(old.block.content)) if term not in remaining}
    return _Lost(happening, terms, excerpt(new.block.content) if new and screen.passes(new) else None)


def _carried(store: Store, document: Document, lost: list[_Lost]) -> CarriedNote:
    version = events.get(store, document.seq)
    text = mask(version.payload["markdown"])
    since = [each for each in lost if each.happening.event.occurred_at >= version.occurred_at and each.terms]
    used = words.significant(text[:100_000]) if since else set()
    stale: list[StaleTerm] = [
        {"term": term, "seq": each.happening.event.seq, "now": each.now}
        for each in since
        for term in sorted(each.terms & used)
    ]
    return {
        "doc_slug": document.slug,
        "seq": document.seq,
        "revision": document.revision,
        "text": text[:_SHOWN_CHARACTERS],
        "total_chars": len(text),
        "truncated": len(text) > _SHOWN_CHARACTERS,
        "stale_terms": stale[:_MOST_TERMS],
    }
