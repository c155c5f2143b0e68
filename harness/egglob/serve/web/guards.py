"""Limits on requests and connections, and the security headers."""

import asyncio
import math
import re
import time
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from starlette.datastructures import FormData, Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

IDLE_TIMEOUT_S = 10  # for a request's headers, and for the next part of its body
UPLOAD_TIMEOUT_S = 300
MIN_BYTES_PER_S = 20_000
MAX_CONNECTIONS = 500  # from one address, which may be a whole school's, or the proxy's

#: The header that our own pages' script sends. No other site's page may add it.
FROM_SCRIPT = "x-requested-with"

_POLICY = "default-src 'none'; img-src data:; base-uri 'none'; frame-ancestors 'none'"
#: For the report, which is one file. It can fetch and send nothing.
INLINE_POLICY = (
    f"{_POLICY}; style-src 'unsafe-inline'; script-src 'unsafe-inline'; form-action 'none'"
)
_HEADERS = Headers(
    {
        "content-security-policy": f"{_POLICY}; style-src 'self'; script-src 'self';"
        " connect-src 'self'; form-action 'self'",
        "referrer-policy": "same-origin",  # under no-referrer, our own forms would have no Origin
        "x-content-type-options": "nosniff",
        "cache-control": "no-store",
    }
).raw
_FORGET_ABOVE = 10_000  # senders


def too_many(reason: str, seconds: float) -> HTTPException:
    return HTTPException(429, reason, {"Retry-After": str(math.ceil(seconds))})


@dataclass
class RateLimiter:
    """Allows each sender a `burst` of requests, and after that `per_second`."""

    what: str
    burst: int
    per_second: float
    max_delay_s: float = 0  # an early request is delayed up to this long, or else refused
    _clear_at: dict[Hashable, float] = field(default_factory=dict)

    async def admit(self, sender: Hashable) -> None:
        now = time.monotonic()
        clear_at = max(self._clear_at.get(sender, now), now) + 1 / self.per_second
        early_s = clear_at - now - self.burst / self.per_second
        if early_s > self.max_delay_s:
            raise too_many(f"too many {self.what}; wait a little", early_s)
        self._clear_at[sender] = clear_at
        if len(self._clear_at) > _FORGET_ABOVE:
            self._clear_at = {key: at for key, at in self._clear_at.items() if at > now}
        if early_s > 0:
            await asyncio.sleep(early_s)


def client_address(scope: Scope) -> str:
    return str(scope["client"][0]) if scope["client"] else ""


class GuardMiddleware:
    """Limits each address's requests, refuses cross-site posts and adds the security headers."""

    def __init__(self, app: ASGIApp) -> None:
        self._app, self._limiter = app, RateLimiter("requests", 2000, 1000, max_delay_s=0.2)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = {name for name, _ in message["headers"]}
                message["headers"] = [
                    *message["headers"],
                    *(h for h in _HEADERS if h[0] not in own),
                ]
            await send(message)

        answer = self._app
        try:
            await self._limiter.admit(client_address(scope))
            if scope["method"] == "POST" and _is_cross_site(Headers(scope=scope)):
                raise HTTPException(403, "another site's page may not post here")
        except HTTPException as refusal:
            answer = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
        await answer(scope, receive, send_guarded)


def _is_cross_site(headers: Headers) -> bool:
    """Whether another site sent this, by Sec-Fetch-Site or, over plain HTTP, by Origin."""
    if "sec-fetch-site" in headers:
        return headers["sec-fetch-site"] not in ("same-origin", "none")
    if "origin" not in headers or FROM_SCRIPT in headers:
        return False
    address = headers["origin"].partition("://")[2]
    return headers.get("host") not in (address, re.sub(r":\d+$", "", address))  # a proxy may cut it


async def read_form(request: Request, max_bytes: int, too_large: str, files: int = 0) -> FormData:
    """Read a form, and hang up as soon as it proves too large or too slow."""
    hang_up, start, size = {"Connection": "close"}, time.monotonic(), 0
    if int(request.headers.get("content-length", 0)) > max_bytes:
        raise HTTPException(413, too_large, hang_up)

    async def receive() -> Message:
        nonlocal size
        deadline = start + min(IDLE_TIMEOUT_S + size / MIN_BYTES_PER_S, UPLOAD_TIMEOUT_S)
        async with asyncio.timeout(min(IDLE_TIMEOUT_S, deadline - time.monotonic())):
            message = await request.receive()
        size += len(message.get("body", b""))
        if size > max_bytes:
            raise HTTPException(413, too_large, hang_up)
        return message

    try:
        return await Request(request.scope, receive).form(max_files=files)
    except (TimeoutError, ClientDisconnect):
        problem = "the upload was too slow, or broke off; send it again"
        raise HTTPException(408, problem, hang_up) from None
    except ValueError as error:  # the parser's own, which an older Starlette lets through
        raise HTTPException(400, f"this is no well-formed multipart form: {error}") from None


class LimitedConnection(H11Protocol):
    """Adds what uvicorn lacks: an idle timeout, and a limit on connections from one address."""

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._timer = self.loop.call_later(IDLE_TIMEOUT_S, self._check_idle, None, 0)
        if len(self.connections) > MAX_CONNECTIONS:
            hosts = [
                other.client[0]
                for other in self.connections
                if isinstance(other, LimitedConnection) and other.client
            ]
            if self.client and hosts.count(self.client[0]) > MAX_CONNECTIONS:
                transport.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def _check_idle(self, last_request: object, waited_s: float) -> None:
        """Hang up unless a new request has come, or the last is still within its time."""
        waited_s = waited_s + IDLE_TIMEOUT_S if self.cycle is last_request else 0
        is_busy = self.cycle is not None and not self.cycle.response_complete
        is_busy = is_busy or self.transport.get_write_buffer_size() > 0
        if waited_s > (UPLOAD_TIMEOUT_S if is_busy else 0):
            self.transport.abort()
        else:
            self._timer = self.loop.call_later(
                IDLE_TIMEOUT_S, self._check_idle, self.cycle, waited_s
            )
