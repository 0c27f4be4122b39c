"""The routes, and the talk with each tab."""

import json
from collections.abc import Callable
from contextlib import suppress

import trio
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from controller.errors import InputError
from controller.web.content import PageContent
from controller.web.frames import Frame, Frames

MAX_TABS = 16
MAX_MESSAGE_BYTES = 1000
CLICKS_A_SECOND = 20  # and as many again in a burst
LOOK_EVERY_S = 0.01  # for a new frame
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",  # the address holds the token
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class App:
    def __init__(self, frames: Frames, content: PageContent, enter: Callable[[str], None]) -> None:
        self._frames, self._content, self._enter = frames, content, enter
        self._tabs = 0
        self._one_at_a_time = trio.CapacityLimiter(1)  # slow work takes its CPU from the run
        self.asgi = Starlette(
            routes=[
                Route("/", self._page),
                Route("/report", self._report),
                Route("/recording", self._recording),
                Route("/why/{person:int}", self._why),
                WebSocketRoute("/live", self._talk),
            ]
        )

    async def _page(self, request: Request) -> Response:
        return HTMLResponse(self._content.page(), headers=_HEADERS)

    async def _report(self, request: Request) -> Response:
        now = self._frames.latest["t"]
        page = await self._slowly(lambda: self._content.report(now))
        return HTMLResponse(page, headers=_HEADERS)

    async def _recording(self, request: Request) -> Response:
        saved = {"Content-Disposition": 'attachment; filename="recording.txt"'}
        return PlainTextResponse(self._content.recording(), headers=_HEADERS | saved)

    async def _why(self, request: Request) -> Response:
        person, now = request.path_params["person"], self._frames.latest["t"]
        text = await self._slowly(lambda: self._content.why(person, now))
        return PlainTextResponse(text, headers=_HEADERS)

    async def _slowly(self, work: Callable[[], str]) -> str:
        limiter = self._one_at_a_time
        return await trio.to_thread.run_sync(work, limiter=limiter, abandon_on_cancel=True)

    async def _talk(self, tab: WebSocket) -> None:
        await tab.accept()
        if self._tabs >= MAX_TABS:
            await tab.close(1013, f"{MAX_TABS} tabs are open already; close one, and reload.")
            return
        self._tabs += 1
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
                if (frame := self._frames.latest) is not sent:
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
                self._enter(message.get("text") or "")
            except InputError as error:
                await tab.send_text(json.dumps({"refused": str(error)}))
