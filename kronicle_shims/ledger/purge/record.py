"""What a purge leaves in the chain: markers in place of text, and `ledger.purged` events that list the bodies."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from kronicle_shims.ledger import events
from kronicle_shims.ledger.events import Event, EventType
from kronicle_shims.store.base import Store

# It has the form of a redaction's marker, which no detector takes for a secret.
MARKER_START = "[REDACTED:purged:"
MARKER = re.compile(re.escape(MARKER_START) + r"[0-9a-f]{12}\]")
_MOST_RANGES = 12


def has_only_markers(text: str) -> bool:
    return MARKER_START in text and not MARKER.sub("", text).strip("#`\n ")


def has_no_text(version: Event) -> bool:
    return version.is_purged and has_only_markers(version.payload["markdown"])


def listed(event: Event) -> dict[int, str]:
    """By seq, the hash of each body that the event says was cleaned."""
    try:
        entries = event.payload["cleaned"] if event.event_type == EventType.LEDGER_PURGED else ()
        return {int(entry["seq"]): str(entry["body_hash"]) for entry in entries}
    except (LookupError, TypeError, ValueError):
        return {}


def purges(store: Store, after: int = 0) -> Iterator[Event]:
    """Oldest first. Use it inside a transaction."""
    return events.select(store, "seq > ? AND event_type = ?", (after, str(EventType.LEDGER_PURGED)))


def purged_seqs(store: Store, after: int = 0) -> list[int]:
    """Those that were cleaned since the chain stood at `after`."""
    if store.last_purge() <= after:
        return []
    with store.reading():
        return sorted({seq for event in purges(store, after) for seq in listed(event)})


def not_proved(seqs: Sequence[int]) -> str:
    """The sentence that goes with any proof of a chain in which these were purged. "" for none."""
    runs = [[seq for _, seq in run] for _, run in groupby(enumerate(seqs), lambda pair: pair[1] - pair[0])]
    named = [f"{run[0]} to {run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:_MOST_RANGES]]
    rest = sum(map(len, runs[_MOST_RANGES:]))
    more = f" and {rest:,} more" if rest else ""
    return f"Purged, so the original text is not proved: seq {', '.join(named)}{more}." if seqs else ""
