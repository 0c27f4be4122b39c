"""Serves the page on 127.0.0.1, under trio, in a thread that can outlast the run."""

import errno
import json
import logging
import secrets
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread
from typing import Any

import trio
from hypercorn.config import Config
from hypercorn.trio import serve
from starlette.applications import Starlette
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketClose, WebSocketDisconnect

from controller.errors import InputError
from controller.text import capitalized
from controller.web.frames import Frame
from controller.web.page import Page

HOST = "127.0.0.1"
MAX_TABS = 16
MAX_MESSAGE_BYTES = 1000
CLICKS_A_SECOND = 20  # and as many again in a burst
LOOK_EVERY_S = 0.01  # for a new frame
LAST_FRAME_S = 10 * LOOK_EVERY_S  # for the tabs to hear how the run has ended
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",  # the address holds the token
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def open_port(port: int) -> socket.socket:
    """Listens on this port, or for 0 on a free one."""
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        why = "is in use" if error.errno == errno.EADDRINUSE else f"is refused: {error.strerror}"
        raise InputError(
            f"--web-port: port {port} {why}; without it, a free one is taken"
        ) from None


@contextmanager
def serving(page: Page, listener: socket.socket) -> Iterator[tuple[str, str]]:
    """Serves within a block, which is given the page's address, and one that leads there once.

    The second is for a browser's command line, which the computer's other users can read.
    """
    token, ticket = secrets.token_urlsafe(16), secrets.token_urlsafe(16)
    port, stop = listener.getsockname()[1], Event()
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # its clients inherit this
    config = Config()
    config.bind, config.graceful_timeout = [f"fd://{listener.detach()}"], 0.1
    config.websocket_max_message_size = MAX_MESSAGE_BYTES
    config.errorlog = logging.Logger("hoistway.web", logging.ERROR)  # it is not a global one

    async def stopped() -> None:
        await trio.to_thread.run_sync(stop.wait, abandon_on_cancel=True)

    async def run() -> None:
        guarded: Any = _AccessCheck(_App(page).asgi, token, ticket, port)
        await serve(guarded, config, shutdown_trigger=stopped, mode="asgi")

    thread = Thread(target=trio.run, args=[run], daemon=True)
    thread.start()
    try:
        yield f"http://{HOST}:{port}/?token={token}", f"http://{HOST}:{port}/?token={ticket}"
    finally:
        time.sleep(LAST_FRAME_S)
        stop.set()
        thread.join(2)


class _AccessCheck:
    """Keeps other sites away: any page in the user's browser can send requests to 127.0.0.1."""

    def __init__(self, app: ASGIApp, token: str, ticket: str, port: int) -> None:
        self._app, self._token = app, token
        self._ticket: str | None = ticket  # until it has been used
        self._hosts = (f"127.0.0.1:{port}", f"localhost:{port}")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer: ASGIApp
        if scope["type"] == "lifespan" or self._admits(HTTPConnection(scope), self._token):
            answer = self._app
        elif scope["type"] != "http":
            answer = WebSocketClose()
        elif self._ticket and self._admits(HTTPConnection(scope), self._ticket):
            answer, self._ticket = RedirectResponse(f"/?token={self._token}", 303, _HEADERS), None
        else:
            answer = PlainTextResponse("Use the whole address that hoistway printed.\n", 403)
        await answer(scope, receive, send)

    def _admits(self, request: HTTPConnection, secret: str) -> bool:
        """Checks the host too, because another site can make its own name lead here."""
        host, origin = request.headers.get("host"), request.headers.get("origin")
        token = request.query_params.get("token", "").encode()
        is_ours = host in self._hosts and origin in (None, f"http://{host}")
        return is_ours and secrets.compare_digest(token, secret.encode())


def _html_response(page: str) -> Response:
    # Its title may be a file's name that is not valid Unicode.
    return HTMLResponse(page.encode(errors="backslashreplace"), headers=_HEADERS)


def _not_found(request: Request, error: Exception) -> Response:
    return PlainTextResponse(f"{capitalized(str(error))}.\n", 404, _HEADERS)


class _App:
    """The routes, and the talk with each tab."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._tabs = 0
        self._one_at_a_time = trio.CapacityLimiter(1)  # slow work takes its CPU from the run
        self.asgi = Starlette(
            routes=[
                Route("/", self._html),
                Route("/report", self._report),
                Route("/recording", self._recording),
                Route("/why/{person:int}", self._why),
                WebSocketRoute("/live", self._talk),
            ],
            exception_handlers={InputError: _not_found},
        )

    async def _html(self, request: Request) -> Response:
        return _html_response(self._page.html())

    async def _report(self, request: Request) -> Response:
        return _html_response(await self._slowly(self._page.report))

    async def _recording(self, request: Request) -> Response:
        saved = {"Content-Disposition": 'attachment; filename="recording.txt"'}
        return PlainTextResponse(self._page.recording(), headers=_HEADERS | saved)

    async def _why(self, request: Request) -> Response:
        person = request.path_params["person"]
        return _html_response(await self._slowly(lambda: self._page.why(person)))

    async def _slowly(self, work: Callable[[], str]) -> str:
        limiter = self._one_at_a_time
        return await trio.to_thread.run_sync(work, limiter=limiter, abandon_on_cancel=True)

    async def _talk(self, tab: WebSocket) -> None:
        await tab.accept()
        if self._tabs >= MAX_TABS:
            await tab.close(1013, f"{MAX_TABS} tabs are open already; close one, and reload.")
            return
        self._tabs += 1
        self._page.opened.set()
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._show, tab)
                await self._listen(tab)
                nursery.cancel_scope.cancel()
        finally:
            self._tabs -= 1

    async def _show(self, tab: WebSocket) -> None:
        sent: Frame = {}
        with suppress(WebSocketDisconnect, RuntimeError, OSError):  # the tab has gone
            while True:
                if (frame := self._page.frame) is not sent:
                    news = {k: v for k, v in frame.items() if k not in sent or sent[k] != v}
                    sent = frame
                    if news:
                        await tab.send_text(json.dumps(news, separators=(",", ":")))
                await trio.sleep(LOOK_EVERY_S)

    async def _listen(self, tab: WebSocket) -> None:
        busy_until = 0.0
        while (message := await tab.receive())["type"] == "websocket.receive":
            now = trio.current_time()
            try:
                if busy_until > now + 1:
                    raise InputError("too many clicks at once; that one was dropped")
                busy_until = max(busy_until, now) + 1 / CLICKS_A_SECOND
                self._page.enter(message.get("text") or "")
            except InputError as error:
                await tab.send_text(json.dumps({"refused": str(error)}))
