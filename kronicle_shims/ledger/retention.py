"""What is old enough to delete. One reading of the clock may be wrong, so several days of use must agree."""

from collections.abc import Sequence

from kronicle_shims import times
from kronicle_shims.errors import KronicleError
from kronicle_shims.store.base import Store
from kronicle_shims.text import moments

KEPT_FOR = 90 * times.DAY
_WITNESSES = 7
_DAYS = "days_of_use"


def agreed(days: Sequence[str]) -> int:
    """A moment that has surely passed, or 0. `days` are the dates of use, in the order seen."""
    latest = list(dict.fromkeys(reversed(days)))[:_WITNESSES]
    try:
        return moments.parse_moment(f"{min(latest)}T00:00Z") if len(latest) == _WITNESSES else 0
    except KronicleError:  # A spoiled date only puts the deleting off.
        return 0


def surely_past(store: Store) -> int:
    """Counts today as a day of use of the store, and so needs to write."""
    days, today = store.meta(_DAYS).split(), times.iso(times.now())[:10]
    if today not in days:
        days = [*days, today][-_WITNESSES:]
        store.set_meta(_DAYS, " ".join(days))
    return agreed(days)
