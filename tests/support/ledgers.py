"""Exports that are made and checked without kronicle, and stores with something to lose."""

import hashlib
import json
import uuid

import rfc8785
from blake3 import blake3

from kronicle_shims.ledger import lookup, stored_documents
from kronicle_shims.store import creation
from kronicle_shims.store.workspace import Workspace

GENESIS = hashlib.sha256(b"kronicle-lite-genesis-v1").hexdigest()
HASHED = ("event_id", "event_type", "actor_id", "occurred_at", "payload")


def hash_of(event):
    body = rfc8785.dumps({name: event[name] for name in HASHED})
    return hashlib.sha256(
        body + f"|{event['seq']}|{event['prev_hash']}|{event['nonce']}".encode()
    ).hexdigest()


def linked(drafts):
    """Events from (type, payload) or (type, payload, other fields). The same drafts give the same chain."""
    previous = GENESIS
    for seq, (event_type, payload, *others) in enumerate(drafts, 1):
        event = {"seq": seq, "event_id": id_of(seq), "event_type": event_type, "payload": payload}
        event.update(actor_id="alice", occurred_at="2026-01-01T00:00:00.000Z", nonce=f"{seq:032x}")
        event.update(*others, prev_hash=previous, idempotency_key=None)
        event["this_hash"] = previous = hash_of(event)
        yield event


def id_of(name):
    return str(uuid.uuid5(uuid.NAMESPACE_OID, str(name)))


def header(last):
    return {"kronicle_lite_export": 1, "head": {"seq": last["seq"], "hash": last["this_hash"]}}


def export_of(drafts):
    events = list(linked(drafts))
    return "".join(json.dumps(line) + "\n" for line in [header(events[-1]), *events])


def document(slug, *paragraphs):
    """The drafts of a first put."""
    text, ids = "\n\n".join(paragraphs) + "\n", [id_of((slug, n)) for n in range(len(paragraphs))]
    common = {"doc_id": id_of(slug), "revision": 1}
    put = {"slug": slug, "title": slug, "markdown": text, "markdown_hash": blake3(text.encode()).hexdigest()}
    drafts = [("document.put", {**common, **put, "block_ids": ids, "carried": []})]
    for ordinal, content in enumerate(paragraphs):
        block = {
            "block_id": ids[ordinal],
            "doc_slug": slug,
            "ordinal": ordinal,
            "kind": "paragraph",
            "level": 0,
        }
        block.update(heading_path=[], content=content, content_hash=blake3(content.encode()).hexdigest())
        drafts.append(("block.created", {**common, **block}))
    return drafts


def with_stale_and_fresh_readers(project):
    """agent-a has read an older runbook and agent-b the present one. The chain has 10 events."""
    creation.create(str(project.sandbox.data))
    with Workspace(str(project.sandbox.data)) as workspace:
        read(workspace, "agent-a", project.path / "runbook.md")
        project.edit("runbook.md", "prod-a", "prod-b")
        read(workspace, "agent-b", project.path / "runbook.md")
        stored_documents.put(workspace, stored_documents.Put("empty", ""), "agent-b")
    return project


def read(workspace, actor, name):
    lookup.record(actor, [lookup.open_document(workspace, str(name), "/")], via="read")


def verdicts(project, **env):
    """The gate's reasons for the two."""
    actors = ("agent-a", "agent-b")
    return [project.pulse("--json", KRONICLE_ACTOR=actor, **env).json["reason"] for actor in actors]
