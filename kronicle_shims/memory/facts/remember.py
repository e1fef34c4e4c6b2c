"""Remembering, correcting and forgetting facts."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from kronicle_shims.errors import KronicleError, Refused
from kronicle_shims.git import projects
from kronicle_shims.git.projects import Project
from kronicle_shims.ledger import blocks, catalog, documents, events, lookup, proof
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.readers import record_read
from kronicle_shims.memory import answers, arguments
from kronicle_shims.memory.answers import ChainHead, excerpt
from kronicle_shims.memory.facts import due_dates, held_back, injection, rivals, stored_facts
from kronicle_shims.memory.facts.held_back import Held
from kronicle_shims.memory.facts.rivals import Rival
from kronicle_shims.memory.facts.stored_facts import Fact, Statement
from kronicle_shims.memory.session import Session
from kronicle_shims.memory.write import supersede
from kronicle_shims.secrets.masking import mask
from kronicle_shims.store.base import Store

_KEY = re.compile(r"(?!held-[0-9]+$)\w[\w.:/@+=-]*")
_MESSAGES = {
    "remembered": "Remembered as {key}.",
    "merged": "Already known as {key}.",
    "superseded": "{key} has a new version. Whoever relied on the old value has to read this one.",
    "forgotten": "Forgot {key}. It is no longer served, but its text stays in the ledger. "
    "An operator can take it out with `kronicle purge`.",
    "released": "Released {key}.",
}


FactStatus = Literal["remembered", "merged", "superseded", "held", "forgotten", "released"]


class FactResult(Fact):
    status: FactStatus
    id: str | None
    block_id: str | None
    doc_slug: str
    revision: int | None
    text: str | None
    head: ChainHead
    message: str
    rivals: list[Rival]


@dataclass
class _Labels:
    """What a caller says of a fact, beside its value. What it leaves out stays as it was."""

    kind: str | None
    pin: bool
    about: str | None
    due: str | None

    def put_on(self, before: Fact) -> Fact:
        fact: Fact = {**before, "kind": self.kind or before["kind"], "pinned": self.pin or before["pinned"]}
        if self.about:
            fact["about"] = self.about
        if self.due:
            fact["due"] = self.due
        if fact["kind"] not in stored_facts.OPEN_KINDS and "due" in fact:
            if self.due:
                raise KronicleError("only a blocker or a next-step can be due. Give one of those kinds.")
            del fact["due"]
        return fact


def remember(
    session: Session,
    text: str,
    source: str,
    *,
    key: str | None = None,
    kind: str | None = None,
    pin: bool = False,
    everywhere: bool = False,
    about: str | None = None,
    due: str | None = None,
) -> FactResult:
    """A new value under an old key keeps that fact's kind, pin, `about` and `due`, unless they are given."""
    if kind is not None:
        arguments.one_of("kind of fact", kind, stored_facts.KINDS)
    text, source = _cleaned(session, text, source)
    key = None if key is None else _valid_key(session, key)
    about = None if about is None else _valid_name(session, about)
    labels = _Labels(kind, pin, about, None if due is None else due_dates.parse(due))
    store, project = session.workspace.library, None if everywhere else projects.current(session.cwd)
    with store.writing():
        keyed = stored_facts.with_key(store, key, project) if key else None
        alike = [
            pair
            for pair in stored_facts.that_said(store, text, project)
            if _may_be(pair[0], key, keyed, project) and (keyed or stored_facts.may_be_about(pair[0], about))
        ]
        if duplicate := next((document for document, status in alike if status == blocks.LIVE), None):
            return _merge(session, store, duplicate, key, labels)
        _refuse_superseded(store, [document for document, status in alike if status == "superseded"])
        fact: Fact = {
            "key": key or stored_facts.made_up_key(text, about),
            "source": source,
            "kind": "fact",
            "pinned": False,
        }
        if keyed and not stored_facts.is_forgotten(keyed):
            fact = {**stored_facts.fact_of(keyed), "source": source}
        result = _state(session, store, keyed, Statement(text, labels.put_on(fact), project))
    return _with_rivals(session, store, result)


def correct(session: Session, key: str, text: str, source: str) -> FactResult:
    """Unlike `remember`, this may go back to an earlier value."""
    text, source = _cleaned(session, text, source)
    store = session.workspace.library
    with store.writing():
        document = _existing(session, key)
        fact: Fact = {**stored_facts.fact_of(document), "source": source}
        return _state(session, store, document, Statement(text, fact, document.project))


def forget(session: Session, key: str, *, reason: str | None = None) -> FactResult:
    """Also drops what is held back under that key."""
    why = arguments.chainable(session.workspace, "reason", reason or "forgotten", supersede.MOST_REASON)
    supersede.screen_retraction(why)
    store = session.workspace.library
    with store.writing():
        dropped = held_back.named(store, session.scope, key)
        for held in dropped:
            held_back.end(store, held, held_back.DROPPED, session.actor)
        if dropped and not find(session, key):
            message = _MESSAGES["forgotten"].format(key=dropped[-1].key)
            return {**_held_result(store, dropped[-1]), "status": "forgotten", "message": message}
        document = _existing(session, key)
        for row in blocks.live(store, document.doc_id):
            document = supersede.revise(session, proof.trusted(store, row.block_id), "", why)
        result = _result(store, document, "forgotten")
    if result["kind"] in stored_facts.OPEN_KINDS:
        result["message"] = f"Closed the {result['kind']} {result['key']}. Its text stays in the ledger."
    return result


def release(session: Session, name: str, operator: str) -> FactResult:
    """The fact is chained as its author's, after an event that says who released it."""
    store = session.workspace.library
    with store.writing():
        found = held_back.named(store, session.scope, name)
        if len(found) != 1:
            how_many = "more than one fact is" if found else "no fact is"
            raise KronicleError(
                f"{how_many} held back as {name[:100]}. `kronicle release` lists them, each with its id.",
                code="unknown_fact",
            )
        [held] = found
        held_back.end(store, held, held_back.RELEASED, operator)
        previous = stored_facts.with_key(store, held.key, held.statement.project)
        return _result(store, stored_facts.commit(store, previous, held.statement, held.author), "released")


def replaced_by(store: Store, held: Held) -> str | None:
    """The value that a release would supersede. It may be newer than the one that is held back."""
    current = stored_facts.with_key(store, held.key, held.statement.project)
    return _result(store, current, "superseded")["text"] if current else None


def find(session: Session, key_or_id: str) -> tuple[Store, Document] | None:
    """By key, slug, or the id of its document or of any of its blocks. Forgotten facts are found too."""
    store, name = session.workspace.library, key_or_id.strip()
    if not name.isprintable():
        return None
    named = lookup.find_id(store, name) or documents.by_slug(store, name)
    document = named if named and "fact" in named.described else _by_key(session, store, name)
    return (store, document) if document else None


def _by_key(session: Session, store: Store, name: str) -> Document | None:
    """The innermost project's wins, then the global one. Outside any project, the only one there is."""
    found = catalog.facts_with_key(store, stored_facts.as_key(name))
    near = [
        each
        for home in (*session.scope.projects, None)
        for each in found
        if stored_facts.is_at_home(each, home)
    ]
    if near or session.scope.projects:
        return min(near, key=stored_facts.is_forgotten, default=None)
    if len(found) > 1:
        raise KronicleError(
            f"several projects have a fact {name}. Run this in one of them, or give the fact's id."
        )
    return next(iter(found), None)


def _existing(session: Session, name: str) -> Document:
    found = find(session, name)
    if found is None:
        raise KronicleError(
            f"there is no fact {name[:100]} here. Find its key with `recall`, or `remember` it.",
            code="unknown_fact",
        )
    return found[1]


def _cleaned(session: Session, text: str, source: str) -> tuple[str, str]:
    """Without blank lines, the text is one block."""
    source = arguments.chainable(session.workspace, "source", source, 500, code="invalid_source")
    text = arguments.chainable(session.workspace, "text", text, 4000, code="empty_content")
    return "\n".join(line.rstrip() for line in text.strip().split("\n") if line.strip()), " ".join(
        source.split()
    )


def _valid_key(session: Session, given: str) -> str:
    key = stored_facts.as_key(arguments.chainable(session.workspace, "key", given, 100))
    # A key is shown even while its fact is held back.
    if not _KEY.fullmatch(key) or injection.why_suspect(re.sub(r"[\W_]+", " ", key)):
        raise KronicleError(
            f"`{key}` cannot be a key. Use a name of letters, digits and `-`, such as primary-db."
        )
    return key


def _valid_name(session: Session, given: str) -> str:
    name = answers.one_line(arguments.chainable(session.workspace, "name", given, 100))
    if shape := injection.why_suspect(name):
        raise KronicleError(
            f"that cannot be what a fact is about: it {shape}. Name a service, person or host."
        )
    return name


def _with_rivals(session: Session, store: Store, result: FactResult) -> FactResult:
    if block_id := result["block_id"]:
        with store.reading():
            own = proof.trusted(store, block_id)
            result["rivals"] = [
                rivals.shown(each, own) for each in rivals.find(session.scope, [own]).get(block_id, ())
            ]
    for rival in result["rivals"]:
        result["message"] += (
            f'\n{rival["key"]} has similar words, and may be about the same thing: "{answers.one_line(rival["text"])}" '
            f"(source: {rival['source']})."
        )
    if result["rivals"]:
        result["message"] += (
            f"\nIf this replaces one of them, `correct` that one and `forget {result['key']}`."
        )
    return result


def _may_be(document: Document, key: str | None, keyed: Document | None, project: Project | None) -> bool:
    """Whether the same words mean the same fact. Under two keys they do not: two hosts can have one port."""
    if keyed:
        return document.doc_id == keyed.doc_id
    can_take_key = stored_facts.has_made_up_key(document) and stored_facts.is_at_home(document, project)
    return can_take_key or key in (None, stored_facts.fact_of(document)["key"])


def _merge(
    session: Session, store: Store, document: Document, key: str | None, labels: _Labels
) -> FactResult:
    """The first wording and source stay. A fact that had no key of its own takes this one."""
    fact = stored_facts.fact_of(document)
    amended: Fact = {**labels.put_on(fact), "key": key or fact["key"]}
    if amended != fact:
        text = documents.text_at(store, document.seq).removesuffix("\n")
        document = stored_facts.commit(
            store, document, Statement(text, amended, document.project), session.actor
        )
    record_read.record(store, session.actor, [record_read.Shown(document)], via="put")
    return _result(store, document, "merged")


def _refuse_superseded(store: Store, said_before: list[Document]) -> None:
    for document in said_before:
        if not stored_facts.is_forgotten(document):
            now = _result(store, document, "superseded")
            raise Refused(
                f'that value of {now["key"]} was superseded. It is now "{excerpt(now["text"] or "", 300)}" '
                f"(source: {now['source']}). If the old one is right again, use `correct`.",
                code="superseded_value",
                current={name: now[name] for name in ("key", "id", "block_id", "text", "source")},
            )


def _state(session: Session, store: Store, previous: Document | None, statement: Statement) -> FactResult:
    if previous:
        statement = replace(statement, project=previous.project)
    if why := injection.why_suspect(f"{statement.text}\n{statement.fact['source']}"):
        return _held_result(store, held_back.hold(store, statement, why, session.actor))
    document = stored_facts.commit(store, previous, statement, session.actor)
    record_read.record(store, session.actor, [record_read.Shown(document)], via="put")
    if previous is None or stored_facts.is_forgotten(previous):
        return _result(store, document, "remembered")
    return _result(
        store, document, "merged" if document.markdown_hash == previous.markdown_hash else "superseded"
    )


def _result(store: Store, document: Document, status: FactStatus) -> FactResult:
    fact = stored_facts.fact_of(document)
    live = next((proof.trusted(store, row.block_id).row for row in blocks.live(store, document.doc_id)), None)
    return {
        "status": status,
        **fact,
        "id": document.doc_id,
        "block_id": live.block_id if live else None,
        "doc_slug": document.slug,
        "revision": document.revision,
        "text": mask(live.content) if live else None,
        "head": answers.shown_head(events.head(store)),
        "message": _MESSAGES[status].format(key=fact["key"]),
        "rivals": [],
    }


def _held_result(store: Store, held: Held) -> FactResult:
    return {
        "status": "held",
        **stored_facts.shown(held.statement.fact),
        "source": "(held back)",
        "id": held.id,
        "block_id": None,
        "doc_slug": stored_facts.slug_of(held.key, held.statement.project),
        "revision": None,
        "text": None,
        "head": answers.shown_head(events.head(store)),
        "message": f"Held back as {held.id}: it {held.why}. It is served to nobody until an operator releases it.",
        "rivals": [],
    }
