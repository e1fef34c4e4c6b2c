"""Whether an event from outside may enter a ledger: its link, its sense, and what it would give away."""

import functools
import re
from typing import Any

from kronicle_shims.errors import KronicleError
from kronicle_shims.hashing import content_hash
from kronicle_shims.ledger.canonical import canonical
from kronicle_shims.ledger.events import PURGED, Event, Head
from kronicle_shims.ledger.integrity import verify_links
from kronicle_shims.ledger.integrity.scratch import Scratch
from kronicle_shims.ledger.integrity.verify_purges import Purges
from kronicle_shims.ledger.projection import VERSION_EVENTS
from kronicle_shims.ledger.transfer import line_shapes
from kronicle_shims.ledger.transfer.jsonlines import Invalid
from kronicle_shims.secrets import masking
from kronicle_shims.store.schema import GENESIS

TABLES = "CREATE TABLE ids (id TEXT PRIMARY KEY) {clustered};"
_HASH_OR_ID = re.compile(r"[0-9a-f-]*")


class Admission:
    """Give it the file's events in order. `end` is the last one that passed."""

    def __init__(self, scratch: Scratch, purges: Purges) -> None:
        self.purges = purges
        self.end = Head(0, GENESIS)
        self._scratch = scratch

    def event_of(self, line: dict[str, Any]) -> Event:
        """Raises Invalid."""
        is_purged = line.get("nonce") is None and PURGED in line
        line_shapes.check(line, line_shapes.PURGED_EVENT if is_purged else line_shapes.EVENT)
        hashed = (*verify_links.FIELDS, PURGED) if is_purged else verify_links.FIELDS
        try:
            body = canonical({name: line[name] for name in hashed})
        except KronicleError:
            raise Invalid("the event holds text that is not valid Unicode") from None
        key, nonce = line.get("idempotency_key"), Event.purged_nonce(body) if is_purged else line["nonce"]
        event = Event(line["seq"], body, nonce, line["prev_hash"], line["this_hash"], key)
        if mismatch := verify_links.mismatch_of(event, self.end.seq + 1, self.end.hash):
            raise Invalid(str(mismatch))
        self._claim("event", line["event_id"], "is used twice")
        if event.event_type.startswith("gate."):
            line_shapes.check(event.payload, line_shapes.ANY_GATE_PAYLOAD, "payload")
        if event.event_type in line_shapes.PAYLOADS:
            line_shapes.check(event.payload, line_shapes.PAYLOADS[event.event_type], "payload")
        if event.event_type in line_shapes.PAYLOADS and event.event_type.startswith(("document.", "block.")):
            self._check_sense(event.event_type, event.payload)
        self.purges.add(event)
        self.end = Head(event.seq, event.this_hash)
        return event

    def _check_sense(self, kind: str, payload: dict[str, Any]) -> None:
        if kind == "document.put":
            self._add("document", payload["doc_id"])
        else:
            self._require("document", payload["doc_id"])
        for details in _details(kind, payload):
            if details.get("truth") == "disk" and not details.get("source", {}).get("path"):
                raise Invalid("`payload.source.path` is missing")
        if kind in VERSION_EVENTS:
            _check_text(payload, "markdown")
        elif kind == "block.created":
            _check_text(payload, "content")
            self._claim("block", payload["block_id"], "is created twice")
        elif kind.startswith("block."):
            self._require("block", payload["block_id"])
            self._claim("the end of block", payload["block_id"], "comes twice")
            if kind == "block.superseded" and self._has("the end of block", payload["successor_block_id"]):
                raise Invalid("a block is superseded by one that has already ended")

    def _add(self, noun: str, name: str) -> bool:
        before = self._scratch.connection.total_changes
        self._scratch.execute("INSERT OR IGNORE INTO ids VALUES (?)", (noun + name,))
        return self._scratch.connection.total_changes > before

    def _has(self, noun: str, name: str) -> bool:
        return bool(self._scratch.query("SELECT 1 FROM ids WHERE id = ?", (noun + name,)))

    def _claim(self, noun: str, name: str, problem: str) -> None:
        if not self._add(noun, name):
            raise Invalid(f"{noun} {name[:60]} {problem}")

    def _require(self, noun: str, name: str) -> None:
        if not self._has(noun, name):
            raise Invalid(f"{noun} {name[:60]} was never created")


def is_about_a_tracked_file(event: Event) -> bool:
    return any(
        details.get("truth") in ("disk", "upstream", "command")
        for details in _details(event.event_type, event.payload)
    )


def secret_in(event: Event, *, as_first_released: bool) -> str | None:
    """The name of the detector that fired."""
    values: list[Any] = [event.actor_id, event.idempotency_key, event.payload]
    for value in values:  # It grows as lists and objects are opened.
        if type(value) is str:
            if detector := (_short_detector if len(value) < 200 else _detector)(value, as_first_released):
                return detector
        elif type(value) is dict:
            values += [*value, *value.values()]
        elif type(value) is list:
            values += value
    return None


def _detector(text: str, as_first_released: bool) -> str | None:
    found = [] if _HASH_OR_ID.fullmatch(text) else masking.scan(text, as_first_released=as_first_released)
    return found[0].detector if found else None


_short_detector = functools.lru_cache(maxsize=1024)(_detector)  # Keys, slugs and headings recur.


def _details(kind: str, payload: dict[str, Any]) -> list[dict[str, Any]]:
    """The part of the payload that says where a document's truth is, if it has one."""
    return {"document.put": [payload], "document.renamed": [payload.get("details", {})]}.get(kind, [])


def _check_text(payload: dict[str, Any], name: str) -> None:
    if content_hash(payload[name]) != payload[f"{name}_hash"]:
        raise Invalid(f"`payload.{name}` does not match `{name}_hash`")
