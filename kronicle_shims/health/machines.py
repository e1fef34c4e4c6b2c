"""The machines of a fleet, as the copies of their decisions show them."""

from dataclasses import dataclass

from kronicle_shims import times
from kronicle_shims.front.hosts import HOSTS
from kronicle_shims.ledger import history
from kronicle_shims.ledger.decisions import Decision
from kronicle_shims.store.base import Store

DAYS = 30
_UNNAMED_VERSION = "0.1.0"  # The one release that names neither itself nor its machine.


@dataclass
class Machine:
    """Its fields are those of its last check. It is `behind` if another machine has a later version."""

    machine: str
    version: str
    mode: str
    last_check: str
    actor_id: str
    behind: bool = False


def of_fleet(shared: Store) -> list[Machine]:
    """Those that are behind come first, and then the most recent."""
    since = times.iso(times.now() - DAYS * times.DAY)
    found: dict[object, Machine] = {}
    places = set()
    with shared.reading():
        for check in (Decision(**record) for record in history.shared_decisions(shared, since)):
            # Without a name, a machine is known by where it works, and by an actor that outlasts a session.
            place = (check.cwd, "" if check.actor_id.partition(":")[0] in (*HOSTS, "run") else check.actor_id)
            if check.machine_id or place not in places:
                name, version = check.machine or f"unnamed, in {check.cwd}", check.version or _UNNAMED_VERSION
                last = Machine(name, version, check.mode, check.at, check.actor_id)
                found.setdefault(check.machine_id or place, last)
            places.add(place)
    newest = max((_release(machine.version) for machine in found.values()), default=[])
    for machine in found.values():
        machine.behind = _release(machine.version) < newest
    return sorted(found.values(), key=lambda machine: not machine.behind)


def _release(version: str) -> list[int]:
    return [int(part) for part in version.split(".") if part.isdecimal()]
