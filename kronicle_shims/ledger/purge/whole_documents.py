"""Purging every version of some documents. Each block becomes a marker, so what differed still differs."""

import re
from collections.abc import Collection

from kronicle_shims.ledger import documents
from kronicle_shims.ledger.events import Event, EventType
from kronicle_shims.ledger.projection import VERSION_EVENTS
from kronicle_shims.ledger.purge import record
from kronicle_shims.ledger.purge.cleaner import Cleaner, Fields, block_of, reworded, with_block
from kronicle_shims.store.base import Store
from kronicle_shims.text.blocks import Block, source, split

_OWN_REASON = re.compile(r"\w+ in revision \d+")
_CLOSING_MARKS = re.compile(r"[ \t]#+$")


class WholeDocuments(Cleaner):
    """`held` are the ids of events that hold a fact back."""

    kind = "documents"

    def __init__(self, doc_ids: Collection[str], held: Collection[str] = ()) -> None:
        super().__init__()
        self.doc_ids, self.held = set(doc_ids), set(held)
        self._is_markdown: dict[str, bool] = {}
        self._has_own_title: set[str] = set()

    def prepare(self, store: Store) -> None:
        for document in filter(None, (documents.by_id(store, doc_id) for doc_id in self.doc_ids)):
            if document.state == documents.STORED and not (
                "fact" in document.described or document.is_output
            ):
                self._has_own_title.add(document.doc_id)

    def event(self, event: Event) -> Fields:
        kind, payload = event.event_type, event.payload
        if event.fields["event_id"] in self.held:
            payload = without_held_text(self, payload)
        elif not kind.startswith(("document.", "block.")) or str(payload.get("doc_id")) not in self.doc_ids:
            return event.fields
        elif kind in VERSION_EVENTS:
            payload = self._version(kind, payload)
        elif kind == EventType.BLOCK_CREATED:
            payload = with_block(payload, self.block(payload["doc_id"], block_of(payload)))
        elif (
            kind.startswith("block.")
            and payload.get("reason")
            and not _OWN_REASON.fullmatch(payload["reason"])
        ):
            payload = {**payload, "reason": self.marker(payload["reason"])}
        return {**event.fields, "payload": payload}

    def block(self, doc_id: str, block: Block) -> Block:
        if doc_id not in self.doc_ids:
            return block
        content = self._title(block.content) if block.kind == "heading" else self.marker(block.content)
        if block.kind == "code" and self._is_markdown[doc_id]:
            content = block.content if record.has_only_markers(block.content) else f"```\n{content}\n```"
        cleaned = reworded(block, list(map(self._title, block.path)), content)
        cleaned.is_loose = None
        return cleaned

    def _title(self, title: str) -> str:
        """The same for a heading's content as for its place in a path."""
        return self.marker(_CLOSING_MARKS.sub("", title).strip() or title)

    def _version(self, kind: str, payload: Fields) -> Fields:
        doc_id = payload["doc_id"]
        if kind == EventType.DOCUMENT_PUT:
            self._is_markdown[doc_id] = payload.get("syntax") != "plain"
        blocks = (self.block(doc_id, each) for each in split(payload["markdown"], self._is_markdown[doc_id]))
        cleaned = {**payload, "markdown": "\n".join(source(each) + "\n" for each in blocks)}
        if "carried" in payload:
            cleaned["carried"] = [
                {**place, "heading_path": list(map(self._title, place["heading_path"]))}
                for place in payload["carried"]
            ]
        if doc_id in self._has_own_title and payload["title"] != payload["slug"]:
            cleaned["title"] = self.marker(payload["title"])
        if "fact" in payload:
            cleaned["fact"] = _without_words(self, payload["fact"])
        return cleaned


def without_held_text(cleaner: Cleaner, held: Fields) -> Fields:
    return {**held, "text": cleaner.marker(held["text"]), "fact": _without_words(cleaner, held["fact"])}


def _without_words(cleaner: Cleaner, fact: Fields) -> Fields:
    return {**fact, **{name: cleaner.marker(fact[name]) for name in ("source", "about") if fact.get(name)}}
