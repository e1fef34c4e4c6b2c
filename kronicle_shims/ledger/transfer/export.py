"""Writing a ledger as JSON Lines, in kronicle-lite's format."""

import json
from contextlib import suppress
from typing import Any, BinaryIO

from kronicle_shims import times
from kronicle_shims.errors import KronicleError, Refused
from kronicle_shims.ledger import events
from kronicle_shims.ledger.events import PURGED, Event, Head
from kronicle_shims.ledger.integrity import keys, verify_links
from kronicle_shims.ledger.integrity.progress import Progress, silent
from kronicle_shims.ledger.transfer import with_reads as state
from kronicle_shims.ledger.transfer.jsonlines import MAX_LINE
from kronicle_shims.store.workspace import Workspace

MARK = "kronicle_lite_export"
PURGED_HEADER = {MARK: 2, PURGED: True}  # kronicle-lite and release 0.1.0 refuse it as too new.
START = f'{{"{MARK}"'.encode()
# JSON allows these as they are, but many line readers break at them.
_LINE_BREAKS = "\x85\u2028\u2029"


def export(workspace: Workspace, file: BinaryIO, *, with_reads: bool, progress: Progress = silent) -> Head:
    """One snapshot, verified as it is written."""
    store = workspace.library
    signer = _signer(workspace.data_dir)
    if with_reads:
        workspace.finish_purge()
    with store.reading():
        head = events.head(store)
        header = {
            **(PURGED_HEADER if store.last_purge() else {MARK: 1}),
            "head": head.as_json(),
            **signer,
            "exported_at": times.iso(times.now()),
        }
        file.write(_encoded({**header, "with_reads": True} if with_reads else header))
        for event, _ in verify_links.walk(store, progress=progress):
            file.write(_encoded(_line(event)))
        for line in state.lines(store, workspace.data_dir) if with_reads else ():
            file.write(_encoded(line))
    return head


def _signer(data_dir: str) -> dict[str, str | None]:
    with suppress(KronicleError):  # A read-only folder, or a damaged key, must not keep the events in.
        signer = keys.signer(data_dir)
        return {"key_id": signer.key_id, "public_key_pem": signer.public_key_pem}
    return {"key_id": None, "public_key_pem": None}


def _line(event: Event) -> dict[str, Any]:
    hashed = ("event_id", "event_type", "payload", "actor_id", "occurred_at")
    return {
        "seq": event.seq,
        **{name: event.fields[name] for name in hashed},
        **{name: getattr(event, name) for name in ("nonce", "prev_hash", "this_hash", "idempotency_key")},
        **({"nonce": None, PURGED: event.fields.get(PURGED)} if event.is_purged else {}),
    }


def _encoded(line: dict[str, Any]) -> bytes:
    text = json.dumps(line, ensure_ascii=False, separators=(",", ":"))
    for character in _LINE_BREAKS:
        text = text.replace(character, f"\\u{ord(character):04x}")
    if len(text) >= MAX_LINE:
        raise Refused(
            f"event seq {line.get('seq')} is longer than the {MAX_LINE >> 20} MiB that an import accepts. "
            "Move this store with `kronicle backup create`."
        )
    # A logged command can hold a byte that is not UTF-8. This writes it as JSON's own escape.
    return text.encode(errors="backslashreplace") + b"\n"
