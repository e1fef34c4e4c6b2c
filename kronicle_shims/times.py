"""Moments are milliseconds since the epoch. This module writes them for people."""

import time

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
UNITS = {"w": 7 * DAY, "d": DAY, "h": HOUR, "m": MINUTE, "s": SECOND}


def now() -> int:
    return time.time_ns() // 1_000_000


def iso(moment: int) -> str:
    """UTC with milliseconds, as in the chain. Such strings sort by time."""
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(moment // SECOND)) + f".{moment % SECOND:03}Z"


def ago(moment: int) -> str:
    age = max(0, now() - moment)
    unit = next((unit for unit in "dhm" if age >= UNITS[unit]), "s")
    return f"{age // UNITS[unit]}{unit} ago"
