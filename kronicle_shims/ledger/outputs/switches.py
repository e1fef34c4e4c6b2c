"""The switches of target in an actor's running tool call, by which its own change is told from a stranger's."""

import os
from collections.abc import Iterable, Mapping, Sequence

from kronicle_shims import inputs
from kronicle_shims.front import calls
from kronicle_shims.hashing import fingerprint
from kronicle_shims.store import cache
from kronicle_shims.store.workspace import Workspace

VIA = "own switch"
_CACHE = "switches"


def announce(workspace: Workspace, call: calls.Call, words: Mapping[str, Iterable[str] | None]) -> None:
    """`words` are what the call typed, by the target's slug; None if it may switch to a name that it did not."""
    typed = {slug: each and [_digest(workspace, word) for word in each] for slug, each in words.items()}
    cache.put(workspace.data_dir, [call.started, typed], _CACHE, call.actor)


def withdraw(data_dir: str, actor: str) -> None:
    if cache.get(data_dir, _CACHE, actor):
        cache.put(data_dir, None, _CACHE, actor)


def of_running_call(data_dir: str, actor: str) -> dict[str, list[str] | None]:
    started, typed = cache.get(data_dir, _CACHE, actor) or (0, {})
    call = calls.latest(data_dir, actor) if typed else None
    return dict(typed) if call and call.is_running and call.started == started else {}


def is_own(workspace: Workspace, actor: str, slug: str, changed: Sequence[str]) -> bool:
    """The first of the `changed` lines decides, since the later ones follow from it, as a server does its context."""
    if cache.get(workspace.data_dir, _CACHE, actor):
        inputs.may_not_last()  # The answer ends with the call, so the hook after it must look again.
    typed = of_running_call(workspace.data_dir, actor).get(slug, [])
    return typed is None or any(_digest(workspace, line.partition(": ")[2]) in typed for line in changed[:1])


def _digest(workspace: Workspace, word: str) -> str:
    """A login's words include a token."""
    return fingerprint(os.fsencode(word), workspace.key)
