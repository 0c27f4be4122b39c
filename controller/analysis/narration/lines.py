"""The lines of one instant, while later events may still add to them."""

from collections.abc import Hashable
from typing import NamedTuple

from controller.trace.events import Event


class Line(NamedTuple):
    t: float
    text: str
    event: Event  # the one that it begins with or follows from; it tells the car or the bank


class Draft:
    """A line can be given a topic, by which a later event finds it."""

    def __init__(self) -> None:
        self._lines: dict[int, Line] = {}
        self._topics: dict[Hashable, int] = {}
        self._added = 0

    @property
    def lines(self) -> list[Line]:
        return list(self._lines.values())

    def add(self, event: Event, text: str, topic: Hashable = None) -> None:
        self._added += 1
        self._lines[self._added] = Line(event.t, text, event)
        if topic:
            self._topics[topic] = self._added

    def extend(self, topic: Hashable, more: str, next_topic: Hashable = None) -> bool:
        """Whether there was such a line. From now on it is found only by `next_topic`."""
        if (index := self._topics.pop(topic, None)) is None:
            return False
        line = self._lines[index]
        self._lines[index] = line._replace(text=f"{line.text} {more}")
        if next_topic:
            self._topics[next_topic] = index
        return True

    def drop(self, topic: Hashable) -> None:
        if topic in self._topics:
            del self._lines[self._topics.pop(topic)]
