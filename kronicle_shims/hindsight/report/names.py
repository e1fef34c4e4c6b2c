"""Short names for sessions, projects and documents, so that a row of the page fits on a line."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache

from kronicle_shims.front.hosts import HOSTS
from kronicle_shims.gate.scope import relative
from kronicle_shims.git import projects
from kronicle_shims.hindsight.report.markup import Html, tag
from kronicle_shims.ledger.tracked_files import DISK
from kronicle_shims.text.display import safe

_OF_HOST = re.compile(rf"(^|\+)({'|'.join(HOSTS)}):")
_LONG_ID = re.compile(r"(?<=[:/])(?=[\w-]*\d)[\w-]{16,}")


class Names:
    def __init__(self, actors: Iterable[str]) -> None:
        self._root = cache(lambda folder: found.root if (found := projects.containing(folder)) else folder)
        self._short = {DISK: "disk (author unknown)", "": "unknown"}
        # Ids that hold a time start alike, so those that clash are given more of theirs.
        left = {actor for actor in actors if _OF_HOST.search(actor)}
        for length in (8, 13, 23):
            short = {actor: _cut(safe(actor), length) for actor in left}
            uses = Counter(short.values())
            self._short |= {actor: name for actor, name in short.items() if uses[name] == 1}
            left -= self._short.keys()

    def actor(self, actor: str) -> Html:
        return tag("span", "", self._short.get(actor, actor), title=actor)

    def within(self, text: str, actors: Iterable[str]) -> str:
        for actor in sorted(filter(None, actors), key=len, reverse=True):
            text = text.replace(actor, self._short.get(actor, actor))
        return text

    def project(self, folder: str) -> Html:
        root = folder and self._root(folder)
        return tag("span", "clip", os.path.basename(root), title=root)

    def path(self, path: str) -> str:
        """Within its project."""
        return relative(path, self._root(os.path.dirname(path))) or path


def _cut(actor: str, length: int) -> str:
    return _LONG_ID.sub(lambda found: found[0][:length], actor)
