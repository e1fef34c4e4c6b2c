"""The fields that the code relies on in each kind of line, and their types. Other fields may be anything.

A shape is `str` (without NUL), `int` (from 0 to 2**53), another type, a pattern, `[shape]` for a list,
`{name: shape}` for an object, or `(shape, None)` to allow null. A name that ends in `?` may be absent.
"""

import re
from typing import Any

from kronicle_shims.ledger.transfer.jsonlines import EXACT_INTEGERS, Invalid

HASH = re.compile(r"[0-9a-f]{64}")
TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z", re.ASCII)
NAME = re.compile(r"[^\0]+")

HEADER = {"head": {"seq": int, "hash": HASH}, "key_id?": (str, None), "public_key_pem?": (str, None)}
EVENT = {
    "seq": int,
    **dict.fromkeys(("event_id", "event_type", "actor_id", "nonce"), NAME),
    "occurred_at": TIME,
    "payload": dict,
    "prev_hash": str,
    "this_hash": str,
    "idempotency_key?": (str, None),
}
PURGED_EVENT = {**EVENT, "nonce": type(None), "purged": str}

_PROJECT = {"root": str, "key?": str, "git_dir?": str, "origin?": str}
_GATE_PROJECT = ({"root": str, "git_dir": str, "origin": str}, None)
_LINEAGE = ([{"block_id": NAME, "content_hash": str}], None)
_PLACE = {"block_id": NAME, "ordinal": int, "heading_path": [str]}
_FACT = {"key": str, "source": str, "kind": str, "pinned": bool, "about?": str, "due?": str}
_DETAILS = {
    "fact?": _FACT,
    "source?": {"kind?": str, "path?": str, "project?": (_PROJECT, None), "git?": (dict, None)},
    "project?": (_PROJECT, None),
    "derived_from?": _LINEAGE,
    "truth?": str,
    "syntax?": str,
}
_VERSION = {
    "doc_id": NAME,
    "slug": NAME,
    "title": str,
    "revision": int,
    "markdown": str,
    "markdown_hash": HASH,
    "block_ids?": [NAME],
    "carried?": [_PLACE],
}
_ENDING = {"block_id": NAME, "doc_id": NAME, "reason?": (str, None)}
_APPROVAL = {"actor": str, "argv": [str], "project": _GATE_PROJECT}

PAYLOADS: dict[str, dict[str, Any]] = {
    "document.put": {**_VERSION, **_DETAILS},
    "document.revised": _VERSION,
    "document.renamed": {"doc_id": NAME, "slug": NAME, "revision": int, "details?": _DETAILS},
    "document.missing": {"doc_id": NAME},
    "document.untracked": {"doc_id": NAME},
    "block.created": {
        **_PLACE,
        "doc_id": NAME,
        "revision": int,
        "kind": str,
        "level": int,
        "content": str,
        "content_hash": HASH,
        "derived_from?": _LINEAGE,
    },
    "block.superseded": {**_ENDING, "successor_block_id": NAME},
    "block.tombstoned": _ENDING,
    "fact.held": {"text": str, "fact": _FACT, "why": str, "project": _GATE_PROJECT},
    "fact.released": {"held_seq": int},
    "fact.dropped": {"held_seq": int},
    "gate.frozen": {"reason": str, "commands": [str], "until": (TIME, None), "project": _GATE_PROJECT},
    "gate.approved": _APPROVAL,
    "gate.approval_used": {**_APPROVAL, "layer": str, "pid": (int, None), "machine": str},
}
ANY_GATE_PAYLOAD = {"ends?": [int]}


def check(value: Any, shape: Any, name: str = "") -> None:
    """Raises Invalid, naming the field."""
    if type(shape) is tuple:
        if value is not None:
            check(value, shape[0], name)
    elif not _fits(value, shape):
        problem = (
            "holds a NUL character" if type(value) is str and "\0" in value else "has the wrong type or form"
        )
        raise Invalid(f"`{name}` {problem}")
    elif type(shape) is list:
        for item in value:
            check(item, shape[0], name)
    elif type(shape) is dict:
        _check_fields(value, shape, f"{name}." if name else "")


def _check_fields(value: dict[str, Any], shape: dict[str, Any], prefix: str) -> None:
    for listed, inner in shape.items():
        field = listed.removesuffix("?")
        if field in value:
            check(value[field], inner, prefix + field)
        elif field == listed:
            raise Invalid(f"`{prefix}{field}` is missing")


def _fits(value: Any, shape: Any) -> bool:
    if shape is str:
        return type(value) is str and "\0" not in value and _is_unicode(value)
    if shape is int:
        return type(value) is int and 0 <= value < EXACT_INTEGERS
    if isinstance(shape, re.Pattern):
        return type(value) is str and shape.fullmatch(value) is not None and _is_unicode(value)
    return type(value) is (shape if isinstance(shape, type) else type(shape))


def _is_unicode(text: str) -> bool:
    """JSON can spell half of a surrogate pair."""
    return text.isascii() or not re.search("[\ud800-\udfff]", text)
