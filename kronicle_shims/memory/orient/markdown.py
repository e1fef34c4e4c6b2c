"""A briefing as text. Whatever comes from a document is quoted, so that it cannot pass for our own words."""

from collections.abc import Iterable, Iterator
from typing import Any

from kronicle_shims.memory.answers import one_line, place, quoted
from kronicle_shims.memory.blocks import drift
from kronicle_shims.memory.orient.budget import CHARACTERS_PER_TOKEN
from kronicle_shims.memory.orient.fields import Briefing, CarriedNote, Retraction
from kronicle_shims.memory.orient.work import WorkItem
from kronicle_shims.text.display import escape_controls

_CUT = "[cut: raise the budget to see more]"


def briefing_markdown(briefing: Briefing, budget_tokens: int = 3000) -> str:
    """The next steps and the cursor are never cut."""
    steps = "".join(f"- {step}\n" for step in briefing["next_steps"])
    compact = f"**cursor_compact:** `{briefing['cursor_compact']}`"  # As kronicle-lite's clients look for it.
    ending = f"\n## Next\n{steps}\n{compact}\nCursor: {briefing['cursor']}\n"
    room = budget_tokens * CHARACTERS_PER_TOKEN - len(ending) - len(_CUT) - 1
    body = ""
    for piece in map(escape_controls, _briefing_pieces(briefing)):
        if len(body) + len(piece) + 1 > room:
            return f"{body}{_CUT}\n{ending}"
        body += piece + "\n"
    return body + ending


def _briefing_pieces(briefing: Briefing) -> Iterator[str]:
    yield f"# Briefing at seq {briefing['head']['seq']}\n{briefing['notice']}"
    if work := briefing["work"]:
        yield from _section("Blockers", map(_work_item, work["blockers"]))
        yield from _section("Next steps of the work", map(_work_item, work["next_steps"]))
        yield from _section("Recent decisions", map(_work_item, work["decisions"]))
    pinned = briefing["pinned_facts"]
    yield from _section(
        "Pinned facts", (f"- {f['key']} (source: {f['source']})\n{quoted(f['text'], '  ')}" for f in pinned)
    )
    yield from _section("Freezes", map(_freeze, briefing["freezes"]))
    yield from _section(
        "Held back", (f"- {h['key']} ({h['id']}): it {h['why']}" for h in briefing["held_back"])
    )
    yield from _section("Notices", (f"- {one_line(notice)}" for notice in _notices(briefing) if notice))
    whom = "you" if briefing["pending_actor"] == briefing["actor_id"] else briefing["pending_actor"]
    yield from _section(
        f"Pending for {whom} ({briefing['pending_count']:,})", map(_pending, briefing["pending"])
    )
    yield from _section("Replaced or removed", map(_retraction, briefing["retractions"] or ()))
    yield from _section("Your notes", map(_note, briefing["carried_notes"] or ()))
    drifted = filter(drift.has_drifted, briefing["source_drift"] or ())
    yield from _section(
        "Sources that changed", (one_line(f"- {each['slug']}: {each['detail']}") for each in drifted)
    )
    edits = briefing["format_only_edits"] or ()
    yield from _section("Format-only edits", (one_line(f"- {e['doc_slug']} (seq {e['seq']})") for e in edits))
    if delta := briefing["delta"]:
        yield from _section(f"Events ({delta['events_since']:,})", map(_event, delta["entries"]))
    if digest := briefing["digest"]:
        recent = (
            one_line(f"- {each['slug']}, revision {each['revision']}") for each in digest["recent_documents"]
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


def _work_item(item: WorkItem) -> str:
    about = f", about {item['about']}" if "about" in item else ""
    due = f", {'OVERDUE since' if item['overdue'] else 'due'} {item['due']}" if "due" in item else ""
    title = one_line(f"- {item['key']}{about}{due} (source: {item['source']})")
    return f"{title}\n{quoted(item['text'], '  ')}"


def _freeze(freeze: dict[str, Any]) -> str:
    what = ", ".join(freeze["commands"]) or "every world-changing command"
    until = f", until {freeze['until']}" if freeze["until"] else ""
    return f"{one_line(f'- {what}, by ' + freeze['by'])}{until}\n{quoted(freeze['reason'], '  ')}"


def _pending(change: dict[str, Any]) -> str:
    where = place(change["doc_slug"], change["heading_path"])
    return f"- {where} ({change['change']})\n{quoted(change['diff'], '  ')}"


def _retraction(each: Retraction) -> str:
    title = f"- {place(each['doc_slug'], each['heading_path'])} ({each['severity']}, seq {each['seq']})"
    texts = (
        ("was", each["old_text"]),
        ("now", each["new_text"]),
        ("diff", each["diff"]),
        ("why", each["reason"]),
    )
    return "\n".join([title, *(quoted(f"{name}: {text}", "  ") for name, text in texts if text)])


def _note(note: CarriedNote) -> str:
    stale = (f"{each['term']} was retracted at seq {each['seq']}" for each in note["stale_terms"])
    text = note["text"].strip() + (" [cut]" if note["truncated"] else "")
    return "\n".join([f"- {note['doc_slug']}", *(quoted(line, "  ") for line in (text, *stale))])


def _event(entry: dict[str, Any]) -> str:
    if entry["kind"] != "event":
        return one_line(f"- {entry['count']:,} × {entry['event_type']}")
    payload = entry["payload"]
    subject = next((payload[name] for name in ("slug", "doc_slug", "key") if name in payload), "")
    line = one_line(f"- seq {entry['seq']}: {entry['event_type']} {subject} by {entry['actor_id']}")
    return f"{line}\n{quoted(payload['content'], '  ')}" if "content" in payload else line
