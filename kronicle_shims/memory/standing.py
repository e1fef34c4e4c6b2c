"""What has become of a block, with its file taken as it is on disk now."""

from dataclasses import dataclass, field

from kronicle_shims.ledger import documents
from kronicle_shims.memory import authority, drift, ondisk, proof
from kronicle_shims.memory.proof import Proven, Unproven
from kronicle_shims.memory.results import SourceDrift, StaleSource
from kronicle_shims.store.workspace import Workspace


@dataclass
class Grounds:
    """Why a live block is no longer backed by what it came from. Both are empty if it is."""

    drift: SourceDrift | None = None
    stale_sources: list[StaleSource] = field(default_factory=list)

    @property
    def have_shifted(self) -> bool:
        return bool(self.drift or self.stale_sources)


@dataclass
class Inquiry:
    """Looks at each document's file once, however many of its blocks are asked about."""

    workspace: Workspace
    _refreshed: set[str] = field(default_factory=set)
    _drifts: dict[str, SourceDrift | None] = field(default_factory=dict)

    def block(self, block_id: str) -> Proven | Unproven | None:
        found = proof.locate(self.workspace, block_id)
        if isinstance(found, Proven) and found.document.on_disk and found.row.doc_id not in self._refreshed:
            self._refreshed.add(found.row.doc_id)
            ondisk.refresh(self.workspace, [found.document])
            return proof.locate(self.workspace, block_id)
        return found

    def drift_of(self, document: documents.Document) -> SourceDrift | None:
        if document.doc_id not in self._drifts:
            found = drift.of(self.workspace, document)
            self._drifts[document.doc_id] = found if found and drift.has_drifted(found) else None
        return self._drifts[document.doc_id]

    def grounds(self, live: Proven) -> Grounds:
        drifted = self.drift_of(live.document)
        # A file's change that could not be chained is judged as if it had been: block by block.
        if drifted and live.document.path:
            origin = drift.origin_of(self.workspace, live.document)
            drifted = None if origin and origin.file and live.block.content in origin.file.texts else drifted
        return Grounds(drifted, authority.stale_sources(self.workspace, live))
