"""Which blocks a version of a document has, according to the chain."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from kronicle_shims.ledger import events
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.events import Event
from kronicle_shims.store.base import Store
from kronicle_shims.text.blocks import Block, split

_MOST_CHARACTERS_KEPT = 32_000_000


@dataclass
class Layout:
    """`places` numbers the live blocks' ids in order. `paths` has the heading paths of those that were carried.

    `is_our_cut` says that `places` is known to follow `blocks`, which then need not be worked out.
    """

    event_hash: str
    text: str
    markdown: bool
    places: dict[str, int]
    paths: dict[str, list[str]]
    is_our_cut: bool

    @cached_property
    def blocks(self) -> list[Block]:
        return split(self.text, self.markdown)

    def ordinals(self, block_id: str, block: Block) -> list[int]:
        """Where a live block is in `blocks`. kronicle-lite cut a few constructs differently."""
        place = self.places[block_id]
        if self.is_our_cut or self.blocks[place : place + 1] == [block]:
            return [place]
        same = [at for at, other in enumerate(self.blocks) if other == block]
        if same:
            return [min(same, key=lambda at: abs(at - place))]
        words = _words(block)
        near = ((at, _words(other)) for at, other in enumerate(self.blocks) if other.path == block.path)
        return [at for at, other in near if other in words or words in other]


class _Kept:
    """A version never changes, so a running server parses each one once."""

    def __init__(self) -> None:
        self.layouts: dict[tuple[str, int, str], Layout] = {}
        self.characters = 0

    def add(self, key: tuple[str, int, str], layout: Layout) -> None:
        if self.characters > _MOST_CHARACTERS_KEPT:
            self.layouts, self.characters = {}, 0
        self.layouts[key] = layout
        self.characters += len(layout.text) + 200 * len(layout.places)


_kept = _Kept()


def of(store: Store, document: Document) -> Layout:
    key = (document.doc_id, document.seq, document.markdown_hash)
    layout = _kept.layouts.get(key)
    if layout is None:
        version = events.get(store, document.seq)
        places = {block_id: place for place, block_id in enumerate(live_ids(store, version))}
        paths = {each["block_id"]: each["heading_path"] for each in version.payload.get("carried", ())}
        is_ours = "git_dir" in (version.payload.get("project") or ())  # kronicle-lite never writes that.
        layout = Layout(
            version.this_hash, version.payload["markdown"], document.is_markdown, places, paths, is_ours
        )
        _kept.add(key, layout)
    return layout


def live_ids(store: Store, version: Event) -> list[str]:
    """A `document.revised` from kronicle-lite lists no blocks: they follow from the put before it."""
    if "block_ids" in version.payload:
        return list(version.payload["block_ids"])
    doc_id = version.payload["doc_id"]
    with store.reading():
        newest_put = (
            "SELECT max(seq) FROM events WHERE version_of = ? AND seq < ? AND event_type = 'document.put'"
        )
        put = events.get(store, store.query(newest_put, (doc_id, version.seq))[0][0] or 0)
        where = "seq > ? AND event_type IN ('block.superseded', 'block.tombstoned') AND body LIKE ?"
        ended = events.select(store, where, (put.seq, f"%{doc_id}%"))
        return _after(put.payload["block_ids"], ended, version.payload["revision"])


def _after(ids: list[str], ended: Iterable[Event], revision: int) -> list[str]:
    for event in ended:
        payload = event.payload
        if payload["revision"] <= revision and payload["block_id"] in ids:
            at = ids.index(payload["block_id"])
            ids[at : at + 1] = filter(None, [payload.get("successor_block_id")])
    return ids


def _words(block: Block) -> str:
    return " ".join(block.content.split())
