"""Rule files that an agent's host loads only when they come to apply, and not at its start."""

from __future__ import annotations

from kronicle_shims.ledger.disk import Unreadable, read_bytes


def is_conditional(path: str) -> bool:
    if path.endswith(".mdc"):
        return _front_matter(path).get("alwaysApply") != "true"
    if path.endswith(".instructions.md"):
        patterns = _front_matter(path).get("applyTo", "**").split(",")
        return not any(pattern.strip(" \"'[]") in ("*", "**", "**/*") for pattern in patterns)
    return "/rules/" in path.replace("\\", "/") and "paths" in _front_matter(path)


def _front_matter(path: str) -> dict[str, str]:
    """Its top-level keys, each with the rest of its line."""
    try:
        text = read_bytes(path).decode(errors="replace").removeprefix("\ufeff")
    except Unreadable:
        return {}
    matter, closed, _ = text.partition("\n---")
    lines = matter.split("\n") if closed and matter.startswith("---") else []
    return {key: value.strip().strip("\"'") for key, _, value in (line.partition(":") for line in lines)}
