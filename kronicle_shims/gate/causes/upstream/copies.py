"""The local copies of a project's files that a caller relies on, or is about to be shown."""

from __future__ import annotations

from kronicle_shims.gate.scope import inside, relative
from kronicle_shims.git import projects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kronicle_shims.gate.change import Stale
    from kronicle_shims.gate.pending import Pending
    from kronicle_shims.gate.readers import Reader
    from kronicle_shims.git.projects import Project
    from kronicle_shims.ledger.reads import Read, Reliance


class Copy:
    """The file `inner_path` of the checkout at `root`. It has a `reliance`, or else is `unread`."""

    __slots__ = ("inner_path", "path", "reader", "reliance", "root", "slug", "unread")

    def __init__(self, reader: Reader, path: str, slug: str, root: str, inner_path: str) -> None:
        self.reader, self.path, self.slug, self.root, self.inner_path = reader, path, slug, root, inner_path
        self.reliance: Reliance | None = None
        self.unread: Stale | None = None

    def is_covered_by(self, shown: Read) -> bool:
        """A reader of a part is shown upstream's changes to that part alone, and may read more afterwards."""
        return shown.is_whole or self.was_read_before(shown)

    def was_read_before(self, shown: Read) -> bool:
        return bool(self.reliance and self.reliance.read.read_id < shown.read_id)


def relied_on(pending: Pending, project: Project) -> list[Copy]:
    """The unread ones count, or catching up on them would only lead to a second refusal."""
    found = []
    for probe in pending.probes:
        document = probe.reliance.document
        root = document.root or project.root  # A global document has none.
        is_ours = not document.root or project.is_same(document.git_dir, document.origin)
        if is_ours and (inner_path := relative(document.path, root)):
            root = root if projects.own_git_dir(root) else project.root
            found.append(Copy(probe.reader, probe.path, document.slug, root, inner_path))
            found[-1].reliance = probe.reliance
    for stale in pending.stale:
        if stale.source and not stale.reliance and inside(stale.source.real_path, project.root):
            inner_path = relative(stale.source.real_path, project.root)
            found.append(Copy(stale.reader, stale.path, stale.slug, project.root, inner_path))
            found[-1].unread = stale
    # Copies of one file share one read of its upstream text, which the last of them sets.
    return sorted(found, key=lambda copy: not copy.reliance or copy.reliance.read.is_whole)
