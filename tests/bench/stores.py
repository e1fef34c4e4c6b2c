"""Filling stores for the benchmarks, through the ledger's own functions."""

import random

from kronicle_shims.ledger import chain, events, lookup, stored_documents
from kronicle_shims.store.workspace import Workspace
from tests.support.sandbox import Sandbox

_SYLLABLES = ("ba", "ce", "di", "fo", "gu", "ha", "ki", "lo", "mu", "ne", "po", "ra", "si", "tu", "ve", "zo")
WORDS = [a + b + c for a in _SYLLABLES for b in _SYLLABLES for c in _SYLLABLES]


def prose(seed, paragraphs=9):
    """About 300 bytes a paragraph, with a heading before every third."""
    pick = random.Random(seed)
    return "".join(
        ("" if number % 3 else f"## Step {number}\n\n") + " ".join(pick.choices(WORDS, k=42)) + ".\n\n"
        for number in range(paragraphs)
    )


def guarded(root, *flags):
    """A project behind shims, whose `terraform` does nothing."""
    sandbox = Sandbox(root)
    (sandbox.bin / "terraform").symlink_to("/usr/bin/true")
    project = sandbox.project()
    project.kronicle("shim", "install", *flags).ok()
    return project


def fill(project, *, documents, past_actors=0, total_events=0):
    """agent-a has read 20 of the documents, which are files. The rest are stored."""
    names = [project.write(f"docs/{number}.md", prose(number)) for number in range(20)]
    with Workspace(str(project.sandbox.data)) as workspace, workspace.local.writing():
        store = workspace.local
        for number in range(20, documents):
            stored_documents.put(workspace, stored_documents.Put(f"doc-{number}", prose(number)), "writer")
        opened = [lookup.open_document(workspace, str(name), "") for name in names]
        for actor in [*(f"past-{number}" for number in range(past_actors)), "agent-a"]:
            lookup.record(actor, opened, via="read")
        missing = total_events - events.head(store).seq
        chain.append(store, "writer", (("note.added", {"number": number}) for number in range(missing)))
    return project
