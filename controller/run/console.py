"""Does what a console's command says, once a `Script` has brought the clock to its time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from controller.events.observer import Router
from controller.observe.scene import Scene
from controller.observe.summary_text import summary_text
from controller.run.commands import Command, Parser
from controller.run.help import help_text
from controller.run.narration import Narration
from controller.run.steps import Steps

if TYPE_CHECKING:
    from controller.run.run import Run


class Console:
    """Performs commands. Make it before the run moves, as its picture follows the events."""

    def __init__(
        self,
        run: "Run",
        say: Callable[[str], object] | None = None,
        parser: Parser | None = None,
        attended: bool = False,
    ) -> None:
        """Where it is `attended`, help is short, and a press that does nothing gets the reason."""
        self.run, self._say = run, say
        self.parser = parser or run.model.parser()
        self.scene = Scene(run.site)
        self.picture = run.model.picture(self.scene)
        self.narration: Narration | None = None  # what `trace` switches
        self.is_attended = attended
        # Why the last press did nothing, after a count of events that tells equal answers apart.
        self.last_answer: tuple[int, str] | None = None
        self.waited_until = 0.0  # a recording must go on so long
        run.observers.append(Router(self.scene, self.picture))

    def say(self, text: str) -> None:
        if self._say:
            self._say(text)

    @contextmanager
    def collecting(self) -> Iterator[list[str]]:
        """Gathers in a list what it says within the block."""
        said: list[str] = []
        before, self._say = self._say, said.append
        try:
            yield said
        finally:
            self._say = before

    def perform(self, command: Command) -> Steps:
        run = self.run
        match command.word:
            case "step":
                yield from run.to_next_event()
            case "status":
                self.say(self.picture.draw(run.now))
            case "stats":
                self.say(summary_text(run.summary, run.site.floors, checked=run.audit.checks_rules))
            case "help":
                topic = command.choice or ("" if self.is_attended else "all")
                self.say(help_text(self.parser, self.picture, topic))
            case "trace" if self.narration:
                self.narration.switch(command.choice, self.scene)
            case "quit":
                run.end("quit")
            case _ if command.letter:
                yield from self._press(command)

    def _press(self, command: Command) -> Steps:
        published = self.run.published
        yield from self.run.press(command)
        if self.is_attended and self.run.published == published + 1:  # the command's own event
            why = self.parser.why_nothing_happened(command, self.scene)
            self.last_answer = published, why
            self.say(why)
