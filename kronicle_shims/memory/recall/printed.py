"""A recall as text. Whatever comes from a document is quoted, so that it cannot pass for our own words."""

from kronicle_shims.memory.answers import one_line, place, quoted
from kronicle_shims.memory.recall.hits import Hit
from kronicle_shims.memory.recall.query import Absence, Recalled
from kronicle_shims.text.display import escape_controls


def recall_text(result: Recalled) -> str:
    hits, related = result["hits"], result["related"]
    channels = f"Channels: {', '.join(result['channels'])}."
    pieces = [f"{result['notice']}\n{channels}", *map(_hit, hits)] if hits or related else []
    pieces += [
        f"Withheld: block {each['block_id']} of {each['doc_slug']} differs from the chain ({each['problem']})."
        for each in result["withheld"]
    ]
    if related and not hits:
        pieces.append(_absence(result["absence"], "No hits", "No hits"))
    elif not hits:
        pieces.append(f"{_absence(result['absence'], 'Nothing found', 'Nothing to show')} {channels}")
    if notice := result["related_notice"]:
        pieces += [notice, *(f"related: {_hit(each)}" for each in related)]
    if hidden := result.get("scope", {"other_projects_hidden": 0})["other_projects_hidden"]:
        pieces.append(f"Matches in other projects: {hidden:,}. Add --all-projects to see them.")
    return escape_controls("\n\n".join(pieces))


def _absence(absence: Absence, if_sure: str, if_unsure: str) -> str:
    is_sure = absence["verdict"] == "absent_in_searched"
    opening = if_sure if is_sure else f"{if_unsure}, and cannot certify absence"
    searched, skipped = (
        ", ".join(names).replace("_", " ") for names in (absence["searched"], absence["not_searched"])
    )
    return f"{opening}. {absence['reason']}\nSearched: {searched}. Not searched: {skipped or 'nothing'}."


def _hit(hit: Hit) -> str:
    fact = hit.get("fact")
    name = (
        f"{fact['kind']} {fact['key']}"
        if fact
        else place(hit.get("path", hit["doc_slug"]), hit["heading_path"])
    )
    labels = f"{hit['authority']}: {hit['authority_reason']}{', already read' if hit['already_read'] else ''}"
    lines = [f"{name} ({labels})", quoted(hit["content"])]
    if fact:
        lines += [
            one_line(f"{name}: {fact.get(name)}") for name in ("source", "about", "due") if name in fact
        ]
    for rival in hit.get("rivals", ()):
        age = "a newer" if rival["newer"] else "an older"
        lines += [
            f"{age} fact has similar words: {rival['key']} (source: {rival['source']})",
            quoted(rival["text"]),
        ]
    if cut := hit.get("truncated"):
        lines.append(
            f"[cut at {cut['shown_chars']:,} of {cut['total_chars']:,} characters, so not read: {cut['read']}]"
        )
    for stale in hit.get("stale_derived", ()):
        lines += [
            f"its source in {stale['source_doc_slug']} now says:",
            quoted(stale["new_text"] or "(removed)"),
        ]
    lines.append(f"block {hit['block_id']}")
    return "\n".join(lines + ([f"receipt {hit['receipt_id']}"] if "receipt_id" in hit else []))
