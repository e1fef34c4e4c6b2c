"""Facts as the ledger holds them: one-block stored documents, with a key and a source beside the text."""

import re
import unicodedata
from dataclasses import dataclass
from typing import NotRequired

from kronicle_shims.git import projects
from kronicle_shims.git.projects import Project
from kronicle_shims.hashing import content_hash, sha256
from kronicle_shims.ledger import blocks, catalog, documents, versions
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.versions import Version
from kronicle_shims.memory.answers import TypedDict
from kronicle_shims.secrets.masking import mask
from kronicle_shims.store.base import Store
from kronicle_shims.text.align import Edit
from kronicle_shims.text.blocks import Block, split

OPEN_KINDS = ("blocker", "next-step")  # These can be due, and `forget` closes one.
KINDS = ("fact", "decision", "procedure", "preference", *OPEN_KINDS)
_MADE_UP_KEY = re.compile(r"f[0-9a-f]{12}")
_EMPTY = content_hash("")


class Fact(TypedDict):
    key: str
    source: str
    kind: str
    pinned: bool
    about: NotRequired[str]
    due: NotRequired[str]


@dataclass
class Statement:
    """A value for a fact. With no `project`, it applies everywhere."""

    text: str
    fact: Fact
    project: Project | None


def fact_of(document: Document) -> Fact:
    return shown(document.described["fact"])


def shown(fact: Fact) -> Fact:
    result: Fact = {
        "key": fact["key"],
        "source": mask(fact["source"]),
        "kind": fact["kind"],
        "pinned": fact["pinned"],
    }
    if "about" in fact:
        result["about"] = mask(fact["about"])
    if "due" in fact:
        result["due"] = fact["due"]
    return result


def group_of(about: str) -> str:
    """Equal for two spellings of a name."""
    return gist(unicodedata.normalize("NFKC", about))


def may_be_about(document: Document, about: str | None) -> bool:
    """It is not said to be about something else."""
    own = fact_of(document).get("about")
    return not (own and about) or group_of(own) == group_of(about)


def is_forgotten(document: Document) -> bool:
    return document.markdown_hash == _EMPTY and "fact" in document.described


def as_key(given: str) -> str:
    return "-".join(given.lower().split())


def made_up_key(text: str, about: str | None) -> str:
    """It shows nothing of the text, which may be held back."""
    named = f"{group_of(about)}\n" if about else ""
    return f"f{sha256((named + gist(text)).encode())[:12]}"


def has_made_up_key(document: Document) -> bool:
    return bool(_MADE_UP_KEY.fullmatch(fact_of(document)["key"]))


def gist(text: str) -> str:
    """Equal for duplicates."""
    return " ".join(text.casefold().split())


def is_at_home(document: Document, project: Project | None) -> bool:
    return project.is_same(document.git_dir, document.origin) if project else not document.root


def with_key(store: Store, key: str, project: Project | None) -> Document | None:
    found = [document for document in catalog.facts_with_key(store, key) if is_at_home(document, project)]
    return max(found, key=lambda document: document.seq, default=None)


def that_said(store: Store, text: str, project: Project | None) -> list[tuple[Document, str]]:
    """The project's and the global facts that have or had this value, each with that block's status."""
    wanted = gist(text)
    same = [(doc_id, status) for doc_id, value, status in catalog.fact_values(store) if gist(value) == wanted]
    return [
        (document, status)
        for doc_id, status in same
        if (document := documents.by_id(store, doc_id))
        and "fact" in document.described
        and (not document.root or is_at_home(document, project))
    ]


def commit(store: Store, previous: Document | None, statement: Statement, actor: str) -> Document:
    """Needs the write lock under which `previous` was looked up."""
    fact, text, project = statement.fact, statement.text, statement.project
    details: dict[str, object] = {"fact": fact}
    if project:
        details["project"] = project.as_known(to_fleet=store.shared).as_json()
    if split(text, True) != [Block("paragraph", 0, (), text)]:
        details["syntax"] = "plain"
    slug = slug_of(fact["key"], project)
    if previous and fact_of(previous)["key"] == fact["key"]:
        slug = previous.slug
    previous = previous or documents.by_slug(store, slug)
    version = Version(slug, fact["key"], text + "\n", details)
    old = blocks.live(store, previous.doc_id) if previous else []
    if len(old) == 1 and old[0].content != text:
        version.edits, version.reason = [Edit("changed", 0, 0)], f"corrected (source: {fact['source']})"
    return versions.commit(store, previous, version, actor)


def slug_of(key: str, project: Project | None) -> str:
    if project is None:
        return f"{catalog.FACT_PREFIX}global/{key}"
    return f"{catalog.FACT_PREFIX}{projects.folder_key(project.origin or project.root)}/{key}"
