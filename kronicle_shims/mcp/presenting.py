"""From the library's answers and errors to MCP results."""

import json
import logging
from typing import Any

import anyio.from_thread
from mcp import types
from pydantic import ValidationError

from kronicle_shims.errors import KronicleError, StoreBusy
from kronicle_shims.mcp.tools import Answer, Json, Worded
from kronicle_shims.memory.session import Served
from kronicle_shims.secrets.masking import mask

MAX_REQUEST_BYTES = 16 * 1024 * 1024
MAX_RESULT_BYTES = 8 * 1024 * 1024


def success(answer: Answer) -> types.CallToolResult:
    if isinstance(answer, Worded):
        return _result(answer.result, checked_size(answer.text))
    if not isinstance(answer, Served):
        return _result(answer, checked_size(_compact(answer)))
    # A text that is too large to send must not count as read.
    text, warnings = checked_size(_compact(answer.result)), len(answer.result["warnings"])
    record(answer)
    return _result(
        answer.result, text if len(answer.result["warnings"]) == warnings else _compact(answer.result)
    )


def record(served: Served[Any]) -> None:
    """Call it in the worker thread. The answer to a request that was cancelled is never sent, so it is no read."""
    anyio.from_thread.check_cancelled()
    served.record_or_warn()


def failure(error: Exception) -> types.CallToolResult:
    """With no structured content, which clients would check against the schema of a success."""
    return types.CallToolResult(content=[types.TextContent(text=_compact(explained(error)))], is_error=True)


def explained(error: Exception) -> dict[str, Any]:
    """`retryable` says that the same call, unchanged, is safe to repeat and may then work."""
    known = _as_kronicle_error(error)
    message = mask(str(known))[:2000].encode(errors="backslashreplace").decode()
    return {
        "error": known.code,
        "message": message,
        "retryable": known.code == StoreBusy.code,
        **known.details,
    }


def checked_size(text: str) -> str:
    if len(text.encode()) > MAX_RESULT_BYTES:
        raise KronicleError(
            f"the answer is larger than {MAX_RESULT_BYTES >> 20} MiB. Ask for less, or use the command line.",
            code="result_too_large",
        )
    return text


def _as_kronicle_error(error: Exception) -> KronicleError:
    if isinstance(error, KronicleError):
        return error
    if isinstance(error, ValidationError):  # Its own text would repeat the values, which may be secrets.
        problems = [f"{'.'.join(map(str, found['loc']))}: {found['msg']}" for found in error.errors()[:5]]
        return KronicleError(f"{'; '.join(problems)}. See the tool's input schema.")
    if isinstance(error, OSError):
        return KronicleError(f"{error}. Check the path, its permissions and the free space.", code="io")
    logging.getLogger("kronicle").error("internal error", exc_info=error)
    return KronicleError(f"internal error: {type(error).__name__}. See the server's stderr.", code="internal")


def _result(result: Json, text: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], structured_content=result)


def _compact(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
