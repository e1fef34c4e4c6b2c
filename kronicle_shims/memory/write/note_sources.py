"""The sources of a note: those that its author names, or else those that it had just recalled.

Recalls go to a small log beside the store, so that recalling what one has read before needs no transaction.
Each line is a time and the hits of one recall. A line with no hits marks a write.
"""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from kronicle_shims import files, times
from kronicle_shims.errors import KronicleError
from kronicle_shims.hashing import seal
from kronicle_shims.ledger import lineage, proof
from kronicle_shims.ledger.blocks import BlockRow
from kronicle_shims.ledger.proof import Proven
from kronicle_shims.memory import arguments
from kronicle_shims.memory.answers import TypedDict
from kronicle_shims.memory.recall import words
from kronicle_shims.memory.session import Session

Entry = dict[str, Any]  # One of a `derived_from`.

MOST_SOURCES = 200


_JUST_NOW = 15 * times.MINUTE
_MOST_BYTES = 256_000
_LINES_KEPT = 20


@dataclass
class Recent:
    """Block ids, newest first. `latest` are those of the last recall, unless a write has followed it."""

    block_ids: list[str]
    latest: list[str]


class SourceRef(TypedDict):
    block_id: str
    content_hash: str


class Lineage(TypedDict):
    derived_from: list[SourceRef]
    inferred: bool


def named(session: Session, sources: Sequence[SourceRef]) -> list[Entry]:
    arguments.within("the number of sources", len(sources), 0, MOST_SOURCES)
    entries = {}
    for source in sources:
        block_id = source["block_id"]
        found = proof.locate(session.workspace, block_id)
        if not isinstance(found, Proven) or found.row.content_hash != source["content_hash"]:
            raise KronicleError(
                f"derived_from names block {block_id[:50]}, but the ledger has no such block with that hash. "
                "Take both from a recall.",
                code="invalid_lineage",
            )
        entries[block_id] = _entry(found.row)
    return list(entries.values())


def inferred(session: Session, text: str, doc_id: str | None) -> list[Entry]:
    """All of the last recall, and of earlier ones the hits that share a word with the note's `text`."""
    lately = recent(session)
    topics = words.topics(text[:100_000]) if lately.block_ids else set()
    found = (proof.locate(session.workspace, block_id) for block_id in lately.block_ids[:MOST_SOURCES])
    return [
        {**_entry(proven.row), "inferred": True}
        for proven in found
        if isinstance(proven, Proven)
        and proven.row.doc_id != doc_id
        and (proven.row.block_id in lately.latest or topics & words.topics(proven.row.content))
    ]


def inherited(session: Session, note: BlockRow) -> list[Entry]:
    """For the block that replaces `note`: the same sources, as they are now."""
    changed = {
        each.source.block_id: each.current for each in lineage.changed_sources(session.workspace, note)
    }
    entries = []
    for entry in json.loads(note.derived_from or "[]"):
        if entry["block_id"] not in changed:
            entries.append(entry)
        elif current := changed[entry["block_id"]]:
            entries.append({**entry, **_entry(current)})
    return entries


def described(entries: Sequence[Entry]) -> Lineage:
    return {
        "derived_from": [{"block_id": e["block_id"], "content_hash": e["content_hash"]} for e in entries],
        "inferred": any(entry.get("inferred") for entry in entries),
    }


def _entry(row: BlockRow) -> Entry:
    return {"block_id": row.block_id, "content_hash": row.content_hash}


def mark_recall(session: Session, block_ids: Sequence[str]) -> None:
    if session.workspace.read_only:
        return
    path, line = _path(session), " ".join([str(times.now()), *block_ids]) + "\n"
    with suppress(OSError):
        if not os.path.exists(path) or os.path.getsize(path) > _MOST_BYTES:
            _start(path)
        with open(path, "ab") as log:
            log.write(line.encode())


def mark_write(session: Session) -> None:
    if recent(session).latest:
        mark_recall(session, [])


def recent(session: Session) -> Recent:
    since = times.now() - _JUST_NOW
    lines = (line.split() for line in reversed(_last_lines(_path(session))))
    recalls = [line[1:] for line in lines if line and line[0].isdecimal() and int(line[0]) > since]
    return Recent(list(dict.fromkeys(each for ids in recalls for each in ids)), recalls[0] if recalls else [])


def _start(path: str) -> None:
    files.make_folder(os.path.dirname(path))
    files.write_atomic(path, "".join(_last_lines(path)).encode(), sync=False)


def _last_lines(path: str) -> list[str]:
    try:
        with open(path, encoding="utf-8", errors="replace") as log:
            return log.readlines()[-_LINES_KEPT:]
    except OSError:
        return []


def _path(session: Session) -> str:
    return os.path.join(session.workspace.data_dir, "cache", f"recalled-{seal((session.actor,))}")
