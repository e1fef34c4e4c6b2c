"""Results as text. Whatever comes from a document is quoted, so that it cannot pass for our own words."""

from collections.abc import Iterable, Iterator
from typing import Any

from kronicle_shims.memory import drift
from kronicle_shims.memory.briefing import Briefing, CarriedNote, Retraction
from kronicle_shims.memory.budget import CHARACTERS_PER_TOKEN
from kronicle_shims.memory.results import Hit, Recalled
from kronicle_shims.text.diff import shorten
from kronicle_shims.text.display import escape_controls

_CUT = "[cut: raise the budget to see more]"


def briefing_markdown(briefing: Briefing, budget_tokens: int = 3000) -> str:
    """The next steps and the cursor are never cut."""
    steps = "".join(f"- {step}\n" for step in briefing["next_steps"])
    ending = f"\n## Next\n{steps}\nCursor: {briefing['cursor']}\n"
    room = budget_tokens * CHARACTERS_PER_TOKEN - len(ending) - len(_CUT) - 1
    body = ""
    for piece in map(escape_controls, _briefing_pieces(briefing)):
        if len(body) + len(piece) + 1 > room:
            return f"{body}{_CUT}\n{ending}"
        body += piece + "\n"
    return body + ending


def recall_text(result: Recalled) -> str:
    absence = result["absence"]
    pieces = [result["notice"]] * bool(result["hits"]) + [_hit(hit) for hit in result["hits"]]
    pieces += [
        f"Withheld: block {each['block_id']} of {each['doc_slug']} differs from the chain ({each['problem']})."
        for each in result["withheld"]
    ]
    if not result["hits"]:
        opening = (
            "Nothing found"
            if absence["verdict"] == "absent_in_searched"
            else "Nothing to show, and cannot certify absence"
        )
        searched, skipped = (
            ", ".join(names).replace("_", " ") for names in (absence["searched"], absence["not_searched"])
        )
        pieces.append(
            f"{opening}. {absence['reason']}\nSearched: {searched}. Not searched: {skipped or 'nothing'}."
        )
    if hidden := result.get("scope", {"other_projects_hidden": 0})["other_projects_hidden"]:
        pieces.append(f"Matches in other projects: {hidden:,}. Add --all-projects to see them.")
    return escape_controls("\n\n".join(pieces))


def quoted(text: str, indent: str = "") -> str:
    return "\n".join(f"{indent}> {line}".rstrip() for line in text.split("\n"))


def _hit(hit: Hit) -> str:
    fact = hit.get("fact")
    name = (
        f"{fact['kind']} {fact['key']}"
        if fact
        else _place(hit.get("path", hit["doc_slug"]), hit["heading_path"])
    )
    labels = f"{hit['authority']}: {hit['authority_reason']}{', already read' * hit['already_read']}"
    lines = [f"{name} ({labels})", quoted(hit["content"])]
    if fact:
        lines.append(f"source: {fact['source']}")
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


def _briefing_pieces(briefing: Briefing) -> Iterator[str]:
    yield f"# Briefing at seq {briefing['head']['seq']}\n{briefing['notice']}"
    pinned = briefing["pinned_facts"]
    yield from _section(
        "Pinned facts", (f"- {f['key']} (source: {f['source']})\n{quoted(f['text'], '  ')}" for f in pinned)
    )
    yield from _section("Freezes", map(_freeze, briefing["freezes"]))
    yield from _section(
        "Held back", (f"- {h['key']} ({h['id']}): it {h['why']}" for h in briefing["held_back"])
    )
    yield from _section("Notices", (f"- {_line(notice)}" for notice in _notices(briefing) if notice))
    yield from _section(
        f"Pending for you ({briefing['pending_count']:,})", map(_pending, briefing["pending"])
    )
    yield from _section("Replaced or removed", map(_retraction, briefing["retractions"] or ()))
    yield from _section("Your notes", map(_note, briefing["carried_notes"] or ()))
    drifted = filter(drift.has_drifted, briefing["source_drift"] or ())
    yield from _section(
        "Sources that changed", (_line(f"- {each['slug']}: {each['detail']}") for each in drifted)
    )
    edits = briefing["format_only_edits"] or ()
    yield from _section("Format-only edits", (_line(f"- {e['doc_slug']} (seq {e['seq']})") for e in edits))
    if delta := briefing["delta"]:
        yield from _section(f"Events ({delta['events_since']:,})", map(_event, delta["entries"]))
    if digest := briefing["digest"]:
        recent = (
            _line(f"- {each['slug']}, revision {each['revision']}") for each in digest["recent_documents"]
        )
        yield from _section(f"Documents ({digest['documents']:,})", recent)


def _section(title: str, entries: Iterable[str]) -> Iterator[str]:
    for number, entry in enumerate(entries):
        yield entry if number else f"\n## {title}\n{entry}"


def _notices(briefing: Briefing) -> Iterator[str | None]:
    integrity, scope = briefing["integrity"], briefing["scope"]
    if integrity and not integrity["ok"]:
        yield f"The ledger fails its check at seq {integrity['seq']}: {integrity['problem']}."
    yield from (briefing["drift_banner"]["line"], briefing["recovery"]["reason"], *briefing["warnings"])
    if scope and (scope["hidden_retractions"] or briefing["pending_hidden"]):
        retracted, pending = scope["hidden_retractions"], briefing["pending_hidden"]
        yield f"In other projects: {retracted:,} replaced or removed, {pending:,} pending."
    if omitted := briefing["omitted"]:
        yield (
            "Left out for room: "
            + ", ".join(f"{n:,} {name.replace('_', ' ')}" for name, n in omitted.items())
            + "."
        )


def _freeze(freeze: dict[str, Any]) -> str:
    what = ", ".join(freeze["commands"]) or "every world-changing command"
    until = f", until {freeze['until']}" if freeze["until"] else ""
    return f"{_line(f'- {what}, by ' + freeze['by'])}{until}\n{quoted(freeze['reason'], '  ')}"


def _pending(change: dict[str, Any]) -> str:
    place = _place(change["doc_slug"], change["heading_path"])
    return f"- {place} ({change['change']})\n{quoted(change['diff'], '  ')}"


def _retraction(each: Retraction) -> str:
    title = f"- {_place(each['doc_slug'], each['heading_path'])} ({each['severity']}, seq {each['seq']})"
    texts = (
        ("was", each["old_text"]),
        ("now", each["new_text"]),
        ("diff", each["diff"]),
        ("why", each["reason"]),
    )
    return "\n".join([title, *(quoted(f"{name}: {text}", "  ") for name, text in texts if text)])


def _note(note: CarriedNote) -> str:
    stale = (f"{each['term']} was retracted at seq {each['seq']}" for each in note["stale_terms"])
    text = note["text"].strip() + " [cut]" * note["truncated"]
    return "\n".join([f"- {note['doc_slug']}", *(quoted(line, "  ") for line in (text, *stale))])


def _event(entry: dict[str, Any]) -> str:
    if entry["kind"] != "event":
        return _line(f"- {entry['count']:,} × {entry['event_type']}")
    payload = entry["payload"]
    subject = next((payload[name] for name in ("slug", "doc_slug", "key") if name in payload), "")
    line = _line(f"- seq {entry['seq']}: {entry['event_type']} {subject} by {entry['actor_id']}")
    return f"{line}\n{quoted(payload['content'], '  ')}" if "content" in payload else line


def _place(name: str, headings: list[str]) -> str:
    return _line(" › ".join([name, *(shorten(heading, 80) for heading in headings)]))


def _line(text: str) -> str:
    return " ".join(text.split())
