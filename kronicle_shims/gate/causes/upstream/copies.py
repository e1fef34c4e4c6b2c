"""The local copies of a project's files that a caller relies on, or is about to be shown."""

from typing import NamedTuple

from kronicle_shims.gate.causes.changed import NewText
from kronicle_shims.gate.change import Comparison, Origin
from kronicle_shims.gate.findings import Pending
from kronicle_shims.gate.readers import Reader
from kronicle_shims.gate.scope import inside, relative
from kronicle_shims.git import projects
from kronicle_shims.git.projects import Project
from kronicle_shims.ledger.readers.reads import Read, Reliance


class Copy(NamedTuple):
    """The file `inner_path` of the checkout at `root`. It has a `reliance`, or else is `unread`."""

    reader: Reader
    origin: Origin
    root: str
    inner_path: str
    reliance: Reliance | None = None
    unread: Comparison | None = None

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
            origin = probe.reader.origin("", probe.reliance, probe.path)
            found.append(Copy(probe.reader, origin, root, inner_path, probe.reliance))
    for stale in pending.stale:
        real_path = stale.source.real_path if stale.source and not stale.reliance else ""
        if isinstance(stale.remedy, NewText) and inside(real_path, project.root):
            inner_path = relative(real_path, project.root)
            found.append(
                Copy(stale.reader, stale.origin, project.root, inner_path, None, stale.remedy.comparison)
            )
    # Copies of one file share one read of its upstream text, which the last of them sets.
    return sorted(found, key=lambda copy: not copy.reliance or copy.reliance.read.is_whole)
