"""Bounds what callers without a token can cost the HTTP server: descriptors, and lines on stderr."""

import asyncio
import logging
import sys
import time

from uvicorn.protocols.http.h11_impl import H11Protocol

if sys.platform != "win32":
    import resource

_SECONDS_TO_SHOW_A_TOKEN = 10
_MOST_DESCRIPTORS = 2048
_LINES_A_MINUTE = 20
_LOGGERS = ("asyncio", "uvicorn.error", "mcp.server.transport_security")


class Lobby:
    """The connections that have shown no token yet. When it is full, the oldest is closed."""

    def __init__(self) -> None:
        self._room = _descriptors() // 4
        # asyncio accepts this many at a time, a few times over, before any of them can be closed.
        self.backlog = max(self._room // 4, 1)
        self._waiting: dict[object, tuple[asyncio.Transport, asyncio.TimerHandle]] = {}

    def protocol(self) -> type[asyncio.Protocol]:
        lobby = self

        class Protocol(H11Protocol):
            def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
                super().connection_made(transport)
                lobby._enter((self.client, self.server), transport)

            def connection_lost(self, exc: Exception | None) -> None:
                lobby.leave((self.client, self.server))
                super().connection_lost(exc)

        return Protocol

    def leave(self, ends: object) -> None:
        """`ends` are the client's address and the server's."""
        if entry := self._waiting.pop(ends, None):
            entry[1].cancel()

    def _enter(self, ends: object, transport: asyncio.Transport) -> None:
        self.leave(ends)
        timer = asyncio.get_running_loop().call_later(_SECONDS_TO_SHOW_A_TOKEN, self._close, ends)
        self._waiting[ends] = transport, timer
        if len(self._waiting) > self._room:
            self._close(next(iter(self._waiting)))

    def _close(self, ends: object) -> None:
        self._waiting[ends][0].abort()
        self.leave(ends)


def ration_log() -> None:
    minute, lines = 0.0, 0

    def has_room(_record: logging.LogRecord) -> bool:
        nonlocal minute, lines
        if time.monotonic() >= minute:
            minute, lines = time.monotonic() + 60, 0
        lines += 1
        return lines <= _LINES_A_MINUTE

    for name in _LOGGERS:
        logging.getLogger(name).addFilter(has_room)


def _descriptors() -> int:
    if sys.platform == "win32":
        return _MOST_DESCRIPTORS
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return limit if 0 < limit < _MOST_DESCRIPTORS else _MOST_DESCRIPTORS
