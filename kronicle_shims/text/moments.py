"""Times and durations as people type them."""

from datetime import datetime

from kronicle_shims.errors import KronicleError
from kronicle_shims.times import DAY, SECOND, UNITS, now


def parse_duration(text: str) -> int:
    """Seconds, from `90`, `90s`, `5m` or `1h30m`."""
    span = _span(text + "s" if text.isdecimal() else text)
    if span is None:
        raise KronicleError(f"`{text}` is not a duration. Write it like 90s, 5m, 2h or 1d.")
    return -(-span // SECOND)


def parse_moment(text: str, *, ahead: bool = False) -> int:
    """From ISO 8601 (local time when it has no zone), or from a span such as `2h`: ago, or else `ahead`."""
    span = 0 if text == "now" else _span(text.removesuffix(" ago"))
    if span is not None:
        return now() + span if ahead else max(0, now() - span)
    try:
        return max(0, round(datetime.fromisoformat(text.strip().upper()).timestamp() * SECOND))
    except (ValueError, OverflowError, OSError):
        raise KronicleError(
            f"`{text}` is not a time. Write it like 2026-03-01T14:00, 2026-03-01T14:00Z or 2h."
        ) from None


def _span(text: str) -> int | None:
    total, number = 0.0, ""
    for character in text.replace(" ", ""):
        if character in "0123456789.":
            number += character
        elif character in UNITS and number.replace(".", "", 1).isdecimal():
            total, number = total + float(number) * UNITS[character], ""
        else:
            return None
    return round(total) if text.strip() and not number and total < 36500 * DAY else None
