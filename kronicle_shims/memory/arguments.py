"""Refusing arguments that are out of range, in the same words everywhere."""

from collections.abc import Collection

from kronicle_shims.errors import KronicleError, Refused
from kronicle_shims.ledger import stored_documents
from kronicle_shims.store.workspace import Workspace


def within(name: str, value: int, least: int, most: int) -> None:
    if not least <= value <= most:
        raise KronicleError(f"{name} is {value}. Give {least:,} to {most:,}.")


def sized(name: str, text: str, most: int, *, code: str | None = None) -> None:
    """`code` is that of the error for a blank text."""
    if not text.replace("\ufeff", "").strip():
        raise KronicleError(f"the {name} is empty. Give one.", code=code)
    if len(text) > most:
        raise KronicleError(f"the {name} has {len(text):,} characters. Give at most {most:,}.")


def one_of(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise KronicleError(f"`{value[:80]}` is not a {name}. Give one of {', '.join(choices)}.")


def chainable(workspace: Workspace, name: str, text: str, most: int, *, code: str | None = None) -> str:
    """A short text for the chain, from a call that has no way to redact a secret."""
    sized(name, text, most, code=code)
    try:
        return stored_documents.cleared(workspace, name, text, redact=False)
    except Refused as error:
        error.args = (str(error).replace(", or pass --redact-secrets", ""),)
        raise
