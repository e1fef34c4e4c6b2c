"""Documents as `kronicle://` resources."""

import json
import re
from urllib.parse import unquote

from mcp import types

from kronicle_shims.errors import KronicleError
from kronicle_shims.mcp.access import Access, check_slug
from kronicle_shims.mcp.presenting import checked_size, record
from kronicle_shims.memory.read import blocks_page, list_documents, read_document
from kronicle_shims.memory.session import Session

MARKDOWN, JSON = "text/markdown", "application/json"
SCHEMAS = types.Resource(uri="kronicle://schemas/tools", name="tool-schemas", mime_type=JSON)
TEMPLATES = [
    types.ResourceTemplate(
        uri_template="kronicle://docs/{slug}",
        name="document",
        description="The current text. Fetching it counts as your read.",
        mime_type=MARKDOWN,
    ),
    types.ResourceTemplate(
        uri_template="kronicle://docs/{slug}/blocks/{revision}/{offset}",
        name="blocks",
        description="The ids and hashes of a revision's blocks, a page at a time.",
        mime_type=JSON,
    ),
]
_URI = re.compile(r"kronicle://docs/(.+?)(?:/blocks/([0-9]{1,15})/([0-9]{1,15}))?")


def listed(session: Session) -> list[types.Resource]:
    return [
        types.Resource(uri=item["uri"], name=item["slug"], title=item["title"], mime_type=MARKDOWN)
        for item in list_documents(session)
    ]


def read(session: Session, access: Access, uri: str) -> list[types.TextResourceContents]:
    """A warning, such as that the read could not be recorded, follows the document as plain text."""
    found = _URI.fullmatch(uri)
    if not found:
        raise KronicleError("there is no such resource. List the resources.", code="unknown_document")
    slug = unquote(found[1])
    check_slug(session, access, slug)
    if found[2]:
        return [contents(uri, JSON, json.dumps(blocks_page(session, slug, int(found[2]), int(found[3]))))]
    served = read_document(session, slug)
    document = contents(uri, MARKDOWN, served.result["text"])
    record(served)
    return [document, *(contents(uri, "text/plain", warning) for warning in served.result["warnings"])]


def contents(uri: str, mime_type: str, text: str) -> types.TextResourceContents:
    return types.TextResourceContents(uri=uri, mime_type=mime_type, text=checked_size(text))
