"""Moments are milliseconds since the epoch. This module reads and writes them for people."""

from __future__ import annotations

import time

from kronicle_shims.errors import KronicleError

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
_UNITS = {"w": 7 * DAY, "d": DAY, "h": HOUR, "m": MINUTE, "s": SECOND}


def now() -> int:
    return time.time_ns() // 1_000_000


def iso(moment: int) -> str:
    """UTC with milliseconds, as in the chain. Such strings sort by time."""
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(moment // SECOND)) + f".{moment % SECOND:03}Z"


def ago(moment: int) -> str:
    age = max(0, now() - moment)
    unit = next((unit for unit in "dhm" if age >= _UNITS[unit]), "s")
    return f"{age // _UNITS[unit]}{unit} ago"


def parse_duration(text: str) -> int:
    """Seconds, from `90`, `90s`, `5m` or `1h30m`."""
    span = _span(text + "s" if text.isdecimal() else text)
    if span is None:
        raise KronicleError(f"`{text}` is not a duration. Write it like 90s, 5m, 2h or 1d.")
    return -(-span // SECOND)


def parse_moment(text: str, *, ahead: bool = False) -> int:
    """From ISO 8601 (local time when it has no zone), or from a span such as `2h`: ago, or else `ahead`."""
    from datetime import datetime  # Not at the top: the gate imports this module.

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
        elif character in _UNITS and number.replace(".", "", 1).isdecimal():
            total, number = total + float(number) * _UNITS[character], ""
        else:
            return None
    return round(total) if text.strip() and not number and total < 36500 * DAY else None
