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

from controller.errors import InputError
from controller.web.app import LOOK_EVERY_S, MAX_MESSAGE_BYTES, App
from controller.web.guard import Guard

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
    """Gives the page's address."""
    token, port, stop = secrets.token_urlsafe(16), listener.getsockname()[1], Event()
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # its clients inherit this
    config = Config()
    config.bind, config.graceful_timeout = [f"fd://{listener.detach()}"], 0.1
    config.websocket_max_message_size = MAX_MESSAGE_BYTES
    config.errorlog = logging.Logger("hoistway.web", logging.ERROR)  # it is not a global one

    async def stopped() -> None:
        await trio.to_thread.run_sync(stop.wait, abandon_on_cancel=True)

    async def run() -> None:
        guarded: Any = Guard(app.asgi, token, port)
        await serve(guarded, config, shutdown_trigger=stopped, mode="asgi")

    thread = Thread(target=trio.run, args=[run], daemon=True)
    thread.start()
    try:
        yield f"http://{HOST}:{port}/?token={token}"
    finally:
        time.sleep(LAST_FRAME_S)
        stop.set()
        thread.join(2)
