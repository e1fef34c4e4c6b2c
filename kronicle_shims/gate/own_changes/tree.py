"""A Markdown text as a parser sees it, without the choices that a formatter makes. No I/O."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

_FRONT_MATTER = r"(?s)(---|\+\+\+)\n.*?\n(\1|\.\.\.)(\n|$)"


def of(text: str) -> list[object]:
    """Markers, padding, escapes, doubled spaces and the places where prose is wrapped are left out."""
    front_matter = found[0] if (found := re.match(_FRONT_MATTER, text)) else ""
    definitions: dict[str, dict[str, dict[str, str]]] = {}
    nodes: list[object] = [front_matter.split("\n") if front_matter else None]
    for token in _parser()(text[len(front_matter) :], definitions):
        for node in token.children or [token]:
            if node.type in ("text", "softbreak"):
                earlier = nodes.pop() if isinstance(nodes[-1], str) else ""
                nodes.append(re.sub(" +", " ", f"{earlier}{node.content if node.type == 'text' else ' '}"))
            elif node.type in ("fence", "code_block"):
                nodes.append(("code", node.info.strip(), node.content))
            else:
                nodes.append((node.type, node.tag, node.attrs, node.content))
    links = {name: (link["href"], link["title"]) for name, link in definitions.get("references", {}).items()}
    return [*nodes, links]


@cache
def _parser() -> Callable[..., list[Any]]:
    from markdown_it import MarkdownIt  # Slow to import, and few checks need it.

    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse
