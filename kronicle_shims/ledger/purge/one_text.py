"""Purging one text, wherever it stands."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from kronicle_shims.errors import KronicleError, Refused
from kronicle_shims.ledger import documents, events
from kronicle_shims.ledger.canonical import canonical
from kronicle_shims.ledger.events import Event, EventType
from kronicle_shims.ledger.projection import VERSION_EVENTS
from kronicle_shims.ledger.purge import record
from kronicle_shims.ledger.purge.cleaner import Cleaner, Fields, block_of, mapped, reworded, with_block
from kronicle_shims.ledger.readers import actors, reads
from kronicle_shims.store.base import Store
from kronicle_shims.text.blocks import Block, source, split

SHORTEST = 4
# Fields that kronicle fills itself. A text is in one only by chance.
_STRUCTURE = frozenset(
    (
        *("event_id", "event_type", "occurred_at", "doc_id", "block_id", "block_ids", "successor_block_id"),
        *("content_hash", "markdown_hash", "text_hash", "blob_sha", "cleaned", "purged", "before", "until"),
        *("kind", "truth", "syntax", "cause", "change", "layer", "machine", "due"),
    )
)
_PROSE = frozenset(("markdown", "content", "heading_path", "text", "reason"))
_SLUGS = frozenset(("slug", "doc_slug", "from_slug", "key"))
_KNOWN_TYPES = frozenset(map(str, EventType))
# What decides where blocks begin and end: the start of a line, its end, and the marks of some HTML.
_SYNTAX = re.compile(
    r"(^(?:---|\+\+\+|\.\.\.)$|^(?:[ \t>]|[-+*][ \t]|\d{1,9}[.)][ \t])*(?:#{1,6}[ \t]+|```+|~~~+)?"
    r"|<!--|-->|</?(?:pre|script|style|textarea)\b[ \t>]?|[ \t]+$)",
    re.IGNORECASE,
)
# A text of several lines, such as a key, may stand indented, in a quote, or in a string with escapes.
_LINE_BREAK = r"(?:[ \t]*+\n[ \t>]*+|(?:\\r)?\\n[ \t>]*+)"


class OneText(Cleaner):
    """The names that the gate works by are left: with another path or actor id, it would forget who read what."""

    kind = "text"

    def __init__(self, text: str) -> None:
        super().__init__()
        self.text = text
        if len(text.strip()) < SHORTEST:
            raise KronicleError(f"the text has fewer than {SHORTEST} characters. Give all of it.")
        lines = re.split(r"[ \t]*+\n[ \t>]*+", text)
        self._pattern = re.compile(_LINE_BREAK.join(map(re.escape, lines)))
        self._clue = max(lines, key=len)
        self._clue_as_json = canonical(self._clue)[1:-1]
        self._marked: dict[str, str] = {}  # By the text as it stood.
        self._choose_key()
        self._names_in_use: set[str] = set()
        # By document: what becomes of the blocks and headings that hold only a part of the text.
        self._parts: dict[str, dict[str, str]] = defaultdict(dict)
        self._is_markdown: dict[str, bool] = {}

    def is_in(self, text: str) -> bool:
        return self._clue in text and self._pattern.search(text) is not None

    def look_at(self, stores: Sequence[Store]) -> None:
        self._names_in_use = {name for store in stores for name in _names_in_use(store) if self.is_in(name)}

    def prepare(self, store: Store) -> None:
        for version in events.select(store, "version_of IS NOT NULL"):
            self._note_syntax(version)
            if self.is_in(version.payload["markdown"]):
                self._find_parts(version.payload)

    def event(self, event: Event) -> Fields:
        fields, is_known = event.fields, event.event_type in _KNOWN_TYPES
        if event.event_type in VERSION_EVENTS:
            self._note_syntax(event)
        if is_known and event.payload.get("doc_id") in self._parts:
            fields = {**fields, "payload": self._without_parts(event.event_type, event.payload)}
        if self._clue_as_json not in event.body:
            return fields
        cleaned: Fields = self.value(fields)
        return cleaned if is_known else {**cleaned, "payload": self._anywhere(event.payload)}

    def block(self, doc_id: str, block: Block) -> Block:
        *path, content = (self._words(doc_id, text) for text in (*block.path, block.content))
        return reworded(block, path, content)

    def value(self, value: Any, name: str = "") -> Any:
        return mapped(value, self._replaced, _STRUCTURE, name)

    def _replaced(self, text: str, name: str) -> str:
        if not self.is_in(text) or (name not in _PROSE and text in self._names_in_use):
            return text
        if name in _SLUGS:
            return self._pattern.sub(f"purged-{self.marker(self.text)[-13:-1]}", text)
        return self._without(text)

    def _anywhere(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self._anywhere(key): self._anywhere(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(self._anywhere, value))
        return self._without(value) if isinstance(value, str) else value

    def _without(self, text: str) -> str:
        return self._pattern.sub(self._replacement, text) if self._clue in text else text

    def _replacement(self, found: re.Match[str]) -> str:
        if found[0] not in self._marked:
            self._marked[found[0]] = "\n".join(
                "".join(piece if at % 2 else self.marker(piece) for at, piece in enumerate(pieces))
                for pieces in map(_SYNTAX.split, found[0].split("\n"))
            )
        return self._marked[found[0]]

    def _choose_key(self) -> None:
        for _ in range(20):  # A marker's digits can spell a short text.
            if not self.is_in(self._without(self.text)) and self.text not in record.MARKER_START:
                return
            self._marked.clear()
            self.key = os.urandom(32)
        raise KronicleError(
            "the text is only Markdown's punctuation, or a part of a marker. Give more of it."
        )

    def _words(self, doc_id: str, text: str) -> str:
        return self._without(self._parts.get(doc_id, {}).get(text, text))

    def _note_syntax(self, version: Event) -> None:
        if version.event_type == EventType.DOCUMENT_PUT:
            self._is_markdown[version.payload["doc_id"]] = version.payload.get("syntax") != "plain"

    def _find_parts(self, version: Fields) -> None:
        text, doc_id = version["markdown"], version["doc_id"]
        for old, new in self._paired(version, self._without(text)):
            for before, after in zip((old.content, *old.path), (new.content, *new.path), strict=True):
                if after != self._without(before):
                    self._parts[doc_id].setdefault(before, after)

    def _paired(self, version: Fields, cleaned: str) -> list[tuple[Block, Block]]:
        markdown = self._is_markdown[version["doc_id"]]
        old, new = split(version["markdown"], markdown), split(cleaned, markdown)
        if [(each.kind, each.level) for each in old] != [(each.kind, each.level) for each in new]:
            raise Refused(
                f"without this text, revision {version['revision']} of {self.value(version['slug'])} would fall "
                "into other blocks, so nothing was purged. Purge a shorter part of it, or the whole document."
            )
        return list(zip(old, new, strict=True))

    def _without_parts(self, event_type: str, payload: Fields) -> Fields:
        """Such a block loses its part in every version, since versions share their blocks."""
        doc_id = payload["doc_id"]
        if event_type == EventType.BLOCK_CREATED:
            return with_block(payload, self.block(doc_id, block_of(payload)))
        if event_type not in VERSION_EVENTS:
            return payload
        lines = payload["markdown"].split("\n")
        for block in split(payload["markdown"], self._is_markdown[doc_id]):
            if (new := self.block(doc_id, block)).content != block.content:
                lines[block.first_line - 1 : block.last_line] = source(new).split("\n")
        cleaned = {**payload, "markdown": self._without("\n".join(lines))}
        self._paired(payload, cleaned["markdown"])
        if "carried" in payload:
            cleaned["carried"] = [
                {**place, "heading_path": [self._words(doc_id, title) for title in place["heading_path"]]}
                for place in payload["carried"]
            ]
        return cleaned


def _names_in_use(store: Store) -> Iterator[str]:
    for document in documents.select(store, "state <> ?", (documents.UNTRACKED,)):
        yield from (document.path, *map(str, (document.described.get("project") or {}).values()))
        if document.state != documents.STORED or document.is_output:
            yield from (document.slug, document.title)
    for read in reads.select(store, "1 = 1"):
        yield from (read.facet, read.path, read.root, read.git_dir, read.origin)
    for standing in (events.get(store, seq).payload for seq in events.head(store).standing):
        yield from (*standing.get("commands", ()), *map(str, (standing.get("project") or {}).values()))
    yield from (actor.actor_id for actor in actors.everyone(store))
