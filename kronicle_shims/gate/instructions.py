"""Instruction files: which files are, and which of them a host loads at its start."""

import json
import os

from kronicle_shims import globs, inputs
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.file_text import Unreadable, read_bytes
from kronicle_shims.ledger.readers.actors import Actor

_INSTRUCTION_FILES = (
    *("**/CLAUDE.md", "**/CLAUDE.local.md", "**/AGENTS.md", "**/AGENTS.override.md", "**/GEMINI.md"),
    *("**/QWEN.md", "**/QWEN.local.md", "**/.qwen/rules/**"),
    *("**/.claude/rules/**", "**/.cursor/rules/**", "**/.cursorrules"),
    *("**/copilot-instructions.md", "**/*.instructions.md"),
)
_MOST_SPELLINGS = 1000


def is_instruction_file(path: str, document: Document | None) -> bool:
    if document and document.described.get("source", {}).get("kind") == "instruction":
        return True
    name = path.replace(os.sep, "/")
    alike = [pattern for pattern in _INSTRUCTION_FILES if globs.matches(pattern.lower(), name.lower())]
    return any(globs.matches(pattern, name) or _is_on_case_blind_disk(path) for pattern in alike)


def expected_files(actor: Actor) -> list[str]:
    """Those that the actor's host would load, were it to start now.

    `expects` has `groups`, each a list of [folder, pattern] of which the first that matches counts, and
    `except`, files that match but are not loaded.
    """
    expects = json.loads(actor.expects or "{}")
    found: list[str] = []
    for group in expects.get("groups", ()):
        matched = (list(filter(inputs.has_content, globs.expand(*place))) for place in group)
        found += next(filter(None, matched), [])
    return [path for path in found if path not in expects.get("except", ()) and not is_conditional(path)]


def is_conditional(path: str) -> bool:
    """A rule file that is loaded only when it comes to apply."""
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


def _is_on_case_blind_disk(path: str) -> bool:
    """There a host that asks for CLAUDE.md is given claude.md."""
    folder, name = os.path.split(path)
    try:
        return os.path.samefile(path, os.path.join(folder, name.swapcase()))
    except OSError:
        return False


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
