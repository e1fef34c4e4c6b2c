"""Reading an export into a store: all of it or none, and never over other history."""

import io
import itertools
import os
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from kronicle_shims.front.locations import DATABASE
from kronicle_shims.ledger import chain, decisions, events
from kronicle_shims.ledger.events import Event, Head
from kronicle_shims.ledger.integrity import verify_links, verify_reads
from kronicle_shims.ledger.integrity.progress import Progress, silent
from kronicle_shims.ledger.integrity.scratch import Scratch
from kronicle_shims.ledger.integrity.verify_purges import Purges
from kronicle_shims.ledger.purge import record
from kronicle_shims.ledger.transfer import destination, import_checks, line_shapes, with_reads
from kronicle_shims.ledger.transfer.export import MARK, PURGED_HEADER
from kronicle_shims.ledger.transfer.import_checks import Admission
from kronicle_shims.ledger.transfer.jsonlines import Invalid, Lines
from kronicle_shims.store import creation
from kronicle_shims.store.base import Store
from kronicle_shims.store.workspace import Workspace

_LITE_ANCHORS = "kronicle_lite_anchors"


@dataclass
class Imported:
    head: Head
    events: int  # Those that the store did not have.
    reads: int
    decisions: int = 0
    predates_purge: bool = False  # So its reads and decisions were left out.

    def as_json(self) -> dict[str, object]:
        return {
            "head": self.head.as_json(),
            "events": self.events,
            "reads": self.reads,
            "decisions": self.decisions,
        }


class Import:
    def __init__(
        self, file: io.BufferedReader, name: str, *, allow_secrets: bool = False, progress: Progress = silent
    ) -> None:
        self.allow_secrets, self.progress = allow_secrets, progress
        self.kept_secret = ""  # The first one that was let in.
        self.lines = Lines(file, name)
        self._rest = iter(self.lines)

    def into_folder(self, data_dir: str) -> Imported:
        """Where there is no store, one appears only once the import has succeeded."""
        if os.path.lexists(os.path.join(data_dir, DATABASE)):
            with Workspace(data_dir) as workspace:
                return self.into(workspace)
        with destination.staging(data_dir) as staged:
            creation.create(staged)
            imported = self.into_folder(staged)
            destination.install(staged, data_dir)
        return imported

    def into(self, workspace: Workspace) -> Imported:
        store = workspace.library
        with (
            closing(Scratch(import_checks.TABLES + with_reads.TABLES)) as scratch,
            closing(Purges()) as purges,
        ):
            intake = with_reads.Intake(store, scratch)
            with store.writing():
                try:
                    imported = self._store(store, Admission(scratch, purges), intake)
                except Invalid as error:
                    raise self.lines.refusal(error) from None
                except MemoryError:
                    raise self.lines.refusal("it does not fit in memory", "Allow more memory.") from None
                for decision in intake.new_decisions(workspace.data_dir) if store.shared else ():
                    decisions.share(store, decision)
                    imported.decisions += 1
            # These are files, which a rollback would not take back.
            for decision in () if store.shared else intake.new_decisions(workspace.data_dir):
                decisions.record(workspace.data_dir, decision, past=True)
                imported.decisions += 1
        return imported

    def _store(self, store: Store, admitted: Admission, intake: with_reads.Intake) -> Imported:
        header, before = self._header(), events.head(store)
        if header.get("public_key_pem") or header.get("key_id"):
            with_reads.remember_key(store, header)
        head = chain.extend(store, before, self._new_events(store, before, admitted, header["head"]["seq"]))
        if admitted.end.as_json() != {name: header["head"][name] for name in ("seq", "hash")}:
            raise Invalid(
                f"head_mismatch at seq {header['head']['seq']}: the events end at seq {admitted.end.seq}, "
                "which is not the head that the first line names, so the file was cut short or changed"
            )
        if mismatch := verify_links.purge_mismatch(admitted.purges):
            raise Invalid(str(mismatch))
        if header.get("with_reads"):
            intake.predates_purge = admitted.end.seq < store.last_purge()
            self._take_state(store, intake)
        if any(_LITE_ANCHORS not in line for line in self._rest):
            raise Invalid("it does not belong after the last event")
        return Imported(head, head.seq - before.seq, intake.reads, predates_purge=intake.predates_purge)

    def _header(self) -> dict[str, Any]:
        header = next(self._rest, {})
        if MARK not in header:
            fix = "Give a file that `kronicle export` or kronicle-lite wrote."
            raise self.lines.refusal("it does not begin as an export does", fix)
        if header[MARK] != 1 and not PURGED_HEADER.items() <= header.items():
            raise self.lines.refusal(
                "its format is not version 1, nor a purged ledger's version 2", "Upgrade kronicle."
            )
        line_shapes.check(header, line_shapes.HEADER)
        return header

    def _new_events(self, store: Store, before: Head, admitted: Admission, total: int) -> Iterator[Event]:
        for line in self._rest:
            if with_reads.KIND in line or _LITE_ANCHORS in line:
                self._rest = itertools.chain([line], self._rest)
                return
            event = admitted.event_of(line)
            self.progress(event.seq, total)
            if event.seq > before.seq:
                self._check_fit(store, before, event)
                yield event
            elif events.get(store, event.seq).this_hash != event.this_hash:
                cause = f"the store at {store.name} holds other history from seq {event.seq} on"
                raise self.lines.refusal(cause, "Import into an empty store.", "chain_conflict")

    def _check_fit(self, store: Store, before: Head, event: Event) -> None:
        if any(seq <= before.seq for seq in record.listed(event)):
            raise self.lines.refusal(
                f"event seq {event.seq} purged text that the store at {store.name} still holds",
                "Import into an empty store, and delete this one.",
                "chain_conflict",
            )
        if store.shared and import_checks.is_about_a_tracked_file(event):
            raise self.lines.refusal(
                f"event seq {event.seq} is of a tracked file, and those never go to a shared store",
                "Import it without --store, or `kronicle put` the documents to share.",
                "tracked_file",
            )
        if self.allow_secrets:
            return
        found = import_checks.secret_in(event, as_first_released=bool(self.kept_secret))
        if found and not self.kept_secret:
            self.kept_secret = f"event seq {event.seq} holds a secret ({found})"
        # What only a later detector finds is no reason to refuse an export that opened before.
        if found and (detector := import_checks.secret_in(event, as_first_released=True)):
            raise self.lines.refusal(
                f"event seq {event.seq} holds a secret ({detector}), which only a purge could take out again",
                "Pass --allow-secrets to keep it.",
                "secret_detected",
            )

    def _take_state(self, store: Store, intake: with_reads.Intake) -> None:
        verify_reads.require_whole(store)  # Merging goes by the log, and would make its damage look right.
        while not intake.is_complete:
            if (line := next(self._rest, None)) is None:
                raise Invalid("the file ends before its reads do, so it was cut short")
            intake.add(line)
        if problems := verify_reads.check(store).first:
            raise Invalid(f"the reads do not add up ({problems[0]})")


def is_left_behind(workspace: Workspace) -> bool:
    """Whether the shared ledger began as a copy of the local one."""
    local, shared = (store.one("SELECT this_hash FROM events WHERE seq = 1") for store in workspace.stores)
    return local is not None and local == shared
