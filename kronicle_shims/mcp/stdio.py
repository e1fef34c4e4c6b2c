"""The SDK's stdio transport, with an answer for every request.

Alone, it says nothing to a line that is not JSON, and drops the calls that are running when stdin ends.
"""

import json
import signal
from typing import Any

import anyio
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage
from pydantic import ValidationError
from pydantic_core import to_json

from kronicle_shims.mcp.presenting import MAX_REQUEST_BYTES

_LAST_ANSWERS_SECONDS = 60
_VERSION_KEY = "io.modelcontextprotocol/protocolVersion"  # A request that has this needs no handshake.


class _Door:
    """The SDK has no limit on size, and gives a request before the handshake another code than kronicle-lite's."""

    is_greeted = False

    def check(self, request: types.JSONRPCRequest) -> types.ErrorData | None:
        if len(to_json(request.params)) > MAX_REQUEST_BYTES:
            return _invalid(f"A request is at most {MAX_REQUEST_BYTES >> 20} MiB")
        meta = (request.params or {}).get("_meta")
        self.is_greeted |= request.method == "initialize" or (isinstance(meta, dict) and _VERSION_KEY in meta)
        is_early = not self.is_greeted and request.method.startswith(("tools/", "resources/"))
        return _invalid("Send initialize first") if is_early else None


def serve(server: Server[Any]) -> None:
    # An orderly exit would wait for ever on the thread that reads stdin. A write is whole or absent either way.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        anyio.run(_serve, server)
    except* (BrokenPipeError, anyio.BrokenResourceError):
        pass  # The client left before its answer, which is no fault of the server's.


async def _serve(server: Server[Any]) -> None:
    to_server, requests = anyio.create_memory_object_stream[SessionMessage | Exception]()
    answers, from_server = anyio.create_memory_object_stream[SessionMessage]()
    unanswered: set[str] = set()

    door = _Door()

    async def refuse(request_id: types.RequestId | None, error: types.ErrorData) -> None:
        await stdout.send(SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=request_id, error=error)))

    async def carry_in() -> None:
        async with to_server:
            async for item in stdin:
                if not isinstance(item, SessionMessage):
                    if refusal := _unanswered_error(item):
                        await refuse(*refusal)
                elif isinstance(item.message, types.JSONRPCRequest) and (error := door.check(item.message)):
                    await refuse(item.message.id, error)
                else:
                    _note(item.message, unanswered)
                    await to_server.send(item)
            with anyio.move_on_after(_LAST_ANSWERS_SECONDS):
                while unanswered:
                    await anyio.sleep(0.01)

    async def carry_out() -> None:
        async with stdout:
            async for item in from_server:
                await stdout.send(item)
                if isinstance(item.message, types.JSONRPCResponse | types.JSONRPCError):
                    unanswered.discard(str(item.message.id))

    async with stdio_server() as (stdin, stdout), anyio.create_task_group() as tasks, answers:
        tasks.start_soon(carry_in)
        tasks.start_soon(carry_out)
        await server.run(requests, answers, server.create_initialization_options())


def _note(message: types.JSONRPCMessage, unanswered: set[str]) -> None:
    if isinstance(message, types.JSONRPCRequest):
        unanswered.add(str(message.id))
    elif isinstance(message, types.JSONRPCNotification) and message.method == "notifications/cancelled":
        unanswered.discard(str((message.params or {}).get("requestId")))


def _unanswered_error(error: Exception) -> tuple[types.RequestId | None, types.ErrorData] | None:
    """The SDK itself answers whatever has an id and a method."""
    if not isinstance(error, ValidationError):
        return None
    for found in error.errors():
        given = found["input"]
        if found["type"] == "json_invalid" and given.strip() and _is_not_json(given):
            return None, types.ErrorData(code=types.PARSE_ERROR, message="Parse error")
        if found["loc"] == ("JSONRPCRequest",):
            return None, _invalid("Send one JSON object a line, and no batches")
        if found["loc"] == ("JSONRPCRequest", "method") and found["type"] == "missing":
            request_id = given.get("id") if type(given.get("id")) in (int, str) else None
            return None if given.keys() & {"result", "error"} else (request_id, _invalid("Name a method"))
    return None


def _invalid(message: str) -> types.ErrorData:
    return types.ErrorData(code=types.INVALID_REQUEST, message=message)


def _is_not_json(line: str) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError) as error:
        return isinstance(error, json.JSONDecodeError)
    return False
