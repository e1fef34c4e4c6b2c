"""Streamable HTTP, behind a check of Host, Origin and token. It keeps no sessions."""

import socket
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import uvicorn
from mcp.server import Server
from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from kronicle_shims.errors import KronicleError
from kronicle_shims.mcp.connections import Lobby, ration_log
from kronicle_shims.mcp.presenting import MAX_REQUEST_BYTES
from kronicle_shims.mcp.server import TOKEN_SCOPE

_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")


@dataclass
class Door:
    """`scope_of` gives the scope of a bearer token, or None."""

    host: str
    port: int
    allowed_hosts: Sequence[str]
    allowed_origins: Sequence[str]
    scope_of: Callable[[str], str | None]

    @property
    def url_host(self) -> str:
        return f"[{self.host}]" if ":" in self.host else self.host


def serve(server: Server[Any], door: Door, announce: Callable[[str], object]) -> None:
    """`announce` is given the URL, once connections to it are accepted."""
    security, lobby = _security(door), Lobby()
    app: ASGIApp = server.streamable_http_app(
        stateless_http=True,
        json_response=True,
        max_request_body_size=MAX_REQUEST_BYTES,
        transport_security=security,
    )
    app = _Guard(app, TransportSecurityMiddleware(security), door.scope_of, lobby)
    if door.allowed_origins:  # A browser asks first, without its token.
        app = CORSMiddleware(
            app, allow_origins=door.allowed_origins, allow_methods=["*"], allow_headers=["*"]
        )
    config = uvicorn.Config(
        app,
        http=lobby.protocol(),
        backlog=lobby.backlog,
        log_level="warning",
        ws="none",
        proxy_headers=False,
        timeout_graceful_shutdown=5,
    )
    ration_log()
    with _listen(door) as listener:
        announce(f"http://{door.url_host}:{listener.getsockname()[1]}/mcp")
        uvicorn.Server(config).run([listener])


@dataclass
class _Guard:
    app: ASGIApp
    security: TransportSecurityMiddleware
    scope_of: Callable[[str], str | None]
    lobby: Lobby

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = await self._answer(Request(scope)) if scope["type"] == "http" else None
        await (answer or self.app)(scope, receive, send)

    async def _answer(self, request: Request) -> Response | None:
        """None lets the request in."""
        if refusal := await self.security.validate_request(request):
            return refusal
        if request.scope["path"] == "/health":
            return JSONResponse({"status": "ok"})
        kind, _, secret = request.headers.get("authorization", "").partition(" ")
        granted = self.scope_of(secret.strip()) if kind.lower() == "bearer" else None
        if granted is None:
            body = {"error": "unauthorized", "message": "Send a bearer token from `kronicle token new`."}
            return JSONResponse(body, 401, {"WWW-Authenticate": 'Bearer realm="kronicle"'})
        self.lobby.leave((request.scope["client"], request.scope["server"]))
        if request.method != "POST":  # With no sessions, there is no stream to open or to end.
            return Response(status_code=405, headers={"Allow": "POST"})
        request.scope[TOKEN_SCOPE] = granted
        return None


def _security(door: Door) -> TransportSecuritySettings:
    bound = () if door.host in ("0.0.0.0", "::") else (door.url_host,)
    hosts = [name + port for name in (*_LOOPBACK, *bound, *door.allowed_hosts) for port in ("", ":*")]
    origins = [f"http://{name}{port}" for name in _LOOPBACK for port in ("", ":*")]
    return TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=[*origins, *door.allowed_origins])


def _listen(door: Door) -> socket.socket:
    try:
        listener = socket.create_server(
            (door.host, door.port), family=socket.AF_INET6 if ":" in door.host else socket.AF_INET
        )
    except OSError as error:
        raise KronicleError(
            f"cannot listen on {door.url_host}:{door.port}: {error.strerror}. Choose another --host or --port."
        ) from None
    # asyncio sets this only on sockets that it made, and without it each answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
