"""When a blocker or next step is due: a day, or a moment."""

import math
from datetime import date

from kronicle_shims import times
from kronicle_shims.errors import KronicleError
from kronicle_shims.text.moments import parse_moment


def parse(given: str) -> str:
    """As it is stored."""
    try:
        return date.fromisoformat(given.strip()).isoformat()
    except ValueError:
        pass
    try:
        return times.iso(parse_moment(given, ahead=not given.endswith(" ago")))
    except KronicleError:
        raise KronicleError(
            f"`{given[:80]}` is not a due date. Write it like 2026-03-01, 2026-03-01T14:00 or 3d."
        ) from None


def deadline(due: str | None) -> float:
    """A day lasts until its end, in the reader's time zone. What is no date, as an import may bring, is never due."""
    try:
        return parse_moment(due if "T" in due else f"{due}T23:59:59.999") if due else math.inf
    except KronicleError:
        return math.inf
