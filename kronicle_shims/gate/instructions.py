"""Rule files that an agent's host loads only when they come to apply, and not at its start."""

from __future__ import annotations

from kronicle_shims import globs
from kronicle_shims.ledger.disk import Unreadable, read_bytes

_MOST_SPELLINGS = 1000


def is_conditional(path: str) -> bool:
    if path.endswith(".mdc"):
        return _front_matter(path).get("alwaysApply") != "true"
    if path.endswith(".instructions.md"):
        return _front_matter(path).get("applyTo", "**") not in ("*", "**", "**/*")
    return "/rules/" in path.replace("\\", "/") and "paths" in _front_matter(path)


def applies_to(rule: str, opened: str) -> bool:
    """`opened` is relative to the project's root. A pattern with no folder matches at any depth."""
    matter = _front_matter(rule)
    listed = matter.get("applyTo") or matter.get("paths", "")
    parts = (part for text in _without_braces(listed) for part in text.replace("\n", ",").split(","))
    patterns = {part.strip().removeprefix("- ").strip(" \"'[]") for part in parts}
    return any(globs.matches(each if "/" in each else f"**/{each}", opened) for each in patterns)


def _without_braces(text: str) -> list[str]:
    """`*.{py,js}` is `*.py` and `*.js`."""
    texts = [text]
    for each in texts:
        before, _, rest = each.partition("{")
        choices, closed, after = rest.partition("}")
        if closed and len(texts) < _MOST_SPELLINGS:
            texts += [before + choice + after for choice in choices.split(",")]
    return [each for each in texts if "{" not in each]


def _front_matter(path: str) -> dict[str, str]:
    """Its top-level keys, each with the rest of its line and the items listed below it."""
    try:
        text = read_bytes(path).decode(errors="replace").removeprefix("\ufeff")
    except Unreadable:
        return {}
    matter, closed, _ = text.partition("\n---")
    found: dict[str, str] = {}
    key = ""
    for line in matter.split("\n") if closed and matter.startswith("---") else []:
        if key and line.lstrip().startswith("- "):
            found[key] += f"\n{line}"
        else:
            key, _, value = line.partition(":")
            found[key] = value.strip().strip("\"'")
    return found
