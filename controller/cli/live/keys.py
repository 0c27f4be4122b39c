"""The single keys of the course's simulator, as console lines."""

import shlex

from controller.analysis.scene import Scene
from controller.config.site import Site

# Each row, from the floor that has the first such button.
_ROWS = {"up": ("qwertyui", 1), "down": ("sdfghjkl", 2), "cab": ("zxcvbnm,.", 1)}


class LabKeys:
    def __init__(self, site: Site, scene: Scene) -> None:
        self._site, self._scene = site, scene
        self._car = 1
        self._held: set[str] = set()

    @property
    def help(self) -> str:
        cars = f"digit: panel (now {self._car}), " * (len(self._site.cars) > 1)
        return f"{cars}qwe up, sdf down, zxcv cab, p stop, - obstruct; capitals hold; F2: words"

    def lines(self, typed: str) -> list[str]:
        """A capital letter holds its button until that key is struck again."""
        car, key = self._car, typed.lower()
        if key in map(str, self._site.cars):
            self._car = int(key)
        elif key == "-":
            return [self._toggle("obstruct")]
        elif typed == "P" or (key == "p" and ("stop", car) in self._scene.faults):
            return [self._toggle("stop")]
        elif key == "p":
            return [f"stop {car} on", "wait 0.2", f"stop {car} off"]
        for button, (row, first) in _ROWS.items():
            last = len(self._site.floors) - (button == "up")
            if len(key) == 1 and key in row and (floor := first + row.index(key)) <= last:
                return [
                    self._push(button, shlex.quote(self._site.floors.name(floor)), typed != key)
                ]
        return []

    def _toggle(self, word: str) -> str:
        return f"{word} {self._car} {'off' if (word, self._car) in self._scene.faults else 'on'}"

    def _push(self, button: str, floor: str, holds: bool) -> str:
        which = f"{self._car} {button} {floor}"
        if holds or which in self._held:
            self._held ^= {which}
            return f"{'hold' if which in self._held else 'release'} {which}"
        return f"car {self._car} {floor}" if button == "cab" else f"{button} {floor} {self._car}"
