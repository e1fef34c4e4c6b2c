"""A command may be checked by a host's hook, a shim and the pre-push hook. Each logs, and the views show one decision.

The layers are processes that know nothing of each other, so their records are matched by what they say.
"""

import os
import shlex
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from itertools import islice

from kronicle_shims.front.request import HOST, PRE_PUSH, SHIM
from kronicle_shims.front.rules.table import tool_name
from kronicle_shims.gate.decide import Outcome
from kronicle_shims.gate.scope import inside
from kronicle_shims.ledger import decisions
from kronicle_shims.ledger.decisions import Decision
from kronicle_shims.store.base import Store

# How long a command may take from one layer to the next. After a host's hook, a person may be asked to permit it.
_STEPS = {
    (HOST, SHIM): timedelta(hours=1),
    (HOST, PRE_PUSH): timedelta(hours=1),
    (SHIM, PRE_PUSH): timedelta(minutes=5),
}
_HELD, _HELD_OF_ACTOR = 1000, 30  # How many later decisions a check is compared with.
_EXPANDS = frozenset("$`*?~{[")  # A host's hook sees such a word before the shell has replaced it.


def recent(data_dir: str, shared: Store | None, *, since: str = "", limit: int = 0) -> list[Decision]:
    """Newest first. A `limit` of 0 is none."""
    checks = decisions.recent(data_dir, shared, since=since, limit=limit * len(_STEPS) or decisions.ALL)
    return list(islice(folded(checks), limit or None))


def folded(checks: Iterable[Decision]) -> Iterator[Decision]:
    """Newest first, as `checks` are. The last layer's record stands for a command, since its verdict held."""
    held: deque[list[Decision]] = deque()
    of_actor: dict[object, deque[list[Decision]]] = defaultdict(lambda: deque(maxlen=_HELD_OF_ACTOR))
    for check in checks:
        own = of_actor[check.actor_id, check.machine_id]
        if crossing := next((later for later in own if _leads_to(check, later[0])), None):
            crossing.insert(0, check)
            continue
        held.append([check])
        own.appendleft(held[-1])
        if len(held) > _HELD:
            yield _as_one(held.popleft())
    yield from map(_as_one, held)


def words_of(decision: Decision) -> list[str]:
    try:
        return shlex.split(decision.command)
    except ValueError:  # It was cut inside a quoted word.
        return decision.command.split()


def _as_one(crossing: list[Decision]) -> Decision:
    last = crossing[-1]
    named = [check for check in crossing if check.layer != PRE_PUSH] or crossing
    fields = {"command": named[-1].command, "layers": [check.layer for check in crossing]}
    return type(last)(**vars(last) | fields)


def _leads_to(check: Decision, later: Decision) -> bool:
    longest = _STEPS.get((check.layer, later.layer))
    if not longest or check.decision == Outcome.DENY:
        return False
    try:
        is_soon = abs(datetime.fromisoformat(later.at) - datetime.fromisoformat(check.at)) <= longest
        # git runs its hook in the repository's top folder.
        folders = (os.path.realpath(each.target or each.cwd) for each in (check, later))
        return is_soon and _is_same_command(check, later) and inside(*folders)
    except (ValueError, TypeError):  # A spoilt record.
        return False


def _is_same_command(check: Decision, later: Decision) -> bool:
    words, (tool, *given) = words_of(check), words_of(later) or [""]
    if later.layer == PRE_PUSH:  # It is not told git's arguments.
        return "git" in map(tool_name, words) and "--no-verify" not in words
    if tool not in words:
        return False
    written = words[words.index(tool) + 1 :]
    literal = [word for word in written if _EXPANDS.isdisjoint(word)]
    if words[0] == tool and literal == written:
        return written == given
    rest = iter(given)  # The shell, or a launcher such as xargs, has added words.
    return all(word in rest for word in literal)
