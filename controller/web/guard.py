"""Keeps other sites away. Any page in the user's browser can send requests to 127.0.0.1."""

from secrets import compare_digest

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose


class Guard:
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
        """The host is checked because another site can make its own name lead here."""
        host, origin = request.headers.get("host"), request.headers.get("origin")
        token = request.query_params.get("token", "").encode()
        is_ours = host in self._hosts and origin in (None, f"http://{host}")
        return is_ours and compare_digest(token, self._token)
