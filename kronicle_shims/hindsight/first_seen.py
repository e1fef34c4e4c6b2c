"""When a change on disk was first seen. A check decides first and chains afterwards, so its log is earlier."""

from collections import defaultdict
from collections.abc import Iterable

from kronicle_shims.gate.causes import gone
from kronicle_shims.hindsight import revisions
from kronicle_shims.ledger.decisions import SAME, Decision
from kronicle_shims.ledger.events import Event
from kronicle_shims.ledger.tracked_files import DISK
from kronicle_shims.store.base import Store


class Sightings:
    def __init__(self, decisions: Iterable[Decision]) -> None:
        # By the hash of a text, or the slug of a file that was gone: the time, and the head of the chain then.
        self._seen: dict[str, list[tuple[str, int]]] = defaultdict(list)
        for decision in decisions:
            texts = {now for _, now, shared, *_ in decision.compared if not shared and now != SAME}
            files = {slug for cause, slug, *_ in decision.blocked_by if cause == gone.NAME}
            for key in texts | files:
                self._seen[key].append((decision.at, decision.head_seq))

    def time_of(self, store: Store, event: Event) -> str:
        if event.actor_id != DISK or store.shared or "doc_id" not in event.payload:
            return event.occurred_at
        seen = self._seen.get(event.payload.get("markdown_hash") or event.payload.get("slug"), [])
        before = seen and revisions.newest_version(store, event.payload["doc_id"], "seq < ?", event.seq)
        return min(
            [event.occurred_at, *(at for at, head in seen if before and before.seq <= head < event.seq)]
        )
