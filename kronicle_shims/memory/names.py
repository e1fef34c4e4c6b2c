"""From a name that a user gives to the document that it means."""

from kronicle_shims.ledger import lookup
from kronicle_shims.ledger.documents import Document
from kronicle_shims.memory.facts import remember
from kronicle_shims.memory.session import Session
from kronicle_shims.store.base import Store


def named(session: Session, name: str) -> tuple[Store, Document] | None:
    """The ledger's names, and the keys of facts. A key gives way only to a file or a source."""
    found = lookup.find(session.workspace, name, session.cwd)
    if found and (found[1].path or found[1].is_output):
        return found
    return remember.find(session, name) or found
