"""The buttons of one panel, and the fingers on them.

A press lasts 200 ms. Where a controller is judged, fingers are patient, so that one missed press
is no failure: they stay until the button has been read, and try again if nothing comes of it.
"""

from collections.abc import Callable
from typing import NamedTuple

from attrs import define, field

from controller.kernel.actor import Actor
from controller.kernel.time import SECOND
from controller.model.lab import Key
from controller.trace.events import PanelButton
from devices.button import PRESS_US

TRIES = 3
AGAIN_AFTER_US = SECOND
UNREAD_US = 20 * SECOND  # controllers have been seen to read nothing for 17 s


class FingerTimer(NamedTuple):
    """Some finger may be due to move."""


@define
class _Finger:
    since_us: int
    tries_left: int
    unread: bool
    holds: bool = False


@define
class Buttons:
    actor: Actor
    car: int
    down: dict[Key, _Finger] = field(factory=dict)
    _again: dict[Key, tuple[int, int]] = field(factory=dict)  # when, and the tries left

    def is_busy(self, key: Key) -> bool:
        return key in self.down or key in self._again

    @property
    def any_busy(self) -> bool:
        return bool(self._again) or not all(finger.holds for finger in self.down.values())

    def press(self, key: Key, patiently: bool, tries: int = TRIES) -> None:
        self._again.pop(key, None)
        if key in self.down:
            self.down[key].since_us = self.actor.now
        else:
            self.down[key] = _Finger(self.actor.now, (tries - 1) * patiently, unread=patiently)
            self._announce("button_pressed", key)
        self.actor.after(PRESS_US, FingerTimer())
        if patiently:
            self.actor.after(UNREAD_US, FingerTimer())

    def hold(self, key: Key) -> None:
        self.press(key, patiently=False)
        self.down[key].holds = True

    def release(self, key: Key) -> None:
        if finger := self.down.pop(key, None):
            self._announce("button_released", key)
            if finger.tries_left:
                self._again[key] = (self.actor.now + AGAIN_AFTER_US, finger.tries_left)
                self.actor.after(AGAIN_AFTER_US, FingerTimer())

    def note_read(self, key: Key) -> None:
        if (finger := self.down.get(key)) and finger.unread:
            finger.unread = False
            self._announce("button_read", key)
            self.move_fingers()

    def move_fingers(self) -> None:
        now = self.actor.now
        for key, finger in list(self.down.items()):
            length_us = UNREAD_US if finger.unread else PRESS_US
            if not finger.holds and now >= finger.since_us + length_us:
                self.release(key)
        for key, (due_us, tries) in list(self._again.items()):
            if now >= due_us:
                self.press(key, patiently=True, tries=tries)

    def notice(self, is_answered: Callable[[int, Key], bool]) -> None:
        for key, finger in self.down.items():
            if finger.tries_left and is_answered(self.car, key):
                finger.tries_left = 0
        for key in [key for key in self._again if is_answered(self.car, key)]:
            del self._again[key]

    def _announce(self, name: str, key: Key) -> None:
        self.actor.emit(PanelButton(self.actor.t, name, self.car, *key))
