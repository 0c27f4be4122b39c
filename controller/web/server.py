"""Serves the app on 127.0.0.1, under trio, in a thread that can outlast the run."""

import errno
import logging
import secrets
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread
from typing import Any

import trio
from hypercorn.config import Config
from hypercorn.trio import serve
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from controller.errors import InputError
from controller.web.app import LOOK_EVERY_S, MAX_MESSAGE_BYTES, App

HOST = "127.0.0.1"
LAST_FRAME_S = 10 * LOOK_EVERY_S  # for the tabs to hear how the run has ended


def open_port(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        why = "is in use" if error.errno == errno.EADDRINUSE else f"is refused: {error.strerror}"
        raise InputError(
            f"--web-port: port {port} {why}; without it, a free one is taken"
        ) from None


@contextmanager
def serving(app: App, listener: socket.socket) -> Iterator[str]:
    """Serves within a block, which is given the page's address."""
    token, port, stop = secrets.token_urlsafe(16), listener.getsockname()[1], Event()
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # its clients inherit this
    config = Config()
    config.bind, config.graceful_timeout = [f"fd://{listener.detach()}"], 0.1
    config.websocket_max_message_size = MAX_MESSAGE_BYTES
    config.errorlog = logging.Logger("hoistway.web", logging.ERROR)  # it is not a global one

    async def stopped() -> None:
        await trio.to_thread.run_sync(stop.wait, abandon_on_cancel=True)

    async def run() -> None:
        guarded: Any = _AccessCheck(app.asgi, token, port)
        await serve(guarded, config, shutdown_trigger=stopped, mode="asgi")

    thread = Thread(target=trio.run, args=[run], daemon=True)
    thread.start()
    try:
        yield f"http://{HOST}:{port}/?token={token}"
    finally:
        time.sleep(LAST_FRAME_S)
        stop.set()
        thread.join(2)


class _AccessCheck:
    """Keeps other sites away: any page in the user's browser can send requests to 127.0.0.1."""

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app, self._token = app, token.encode()
        self._hosts = (f"127.0.0.1:{port}", f"localhost:{port}")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app
        if scope["type"] != "lifespan" and not self._admits(HTTPConnection(scope)):
            refusal = PlainTextResponse("Use the whole address that hoistway printed.\n", 403)
            answer = refusal if scope["type"] == "http" else WebSocketClose()
        await answer(scope, receive, send)

    def _admits(self, request: HTTPConnection) -> bool:
        """Checks the host too, because another site can make its own name lead here."""
        host, origin = request.headers.get("host"), request.headers.get("origin")
        token = request.query_params.get("token", "").encode()
        is_ours = host in self._hosts and origin in (None, f"http://{host}")
        return is_ours and secrets.compare_digest(token, self._token)
