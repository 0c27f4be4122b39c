"""An elevator: its machinery and riders, with a program scanned inside the same actor.

`boarding.py` explains its mail with the floor.
"""

from dataclasses import dataclass, field

from controller.building.banks import Bank
from controller.building.cars import CarSpec
from controller.kernel.actor import Actor, Wake
from controller.plant.boarding import Gone, Locked, OfferAnswer
from controller.plant.cabin import Cabin, DoubleDeck
from controller.plant.drive import Hoist, HoistTimer, Motor, MotorTimer
from controller.plant.parts import DoorOperator, DoorTimer, Panel
from controller.signals.addresses import SCHEDULER, hall_address
from controller.signals.io import CarIO, CarProgram, Sensors, Signs, SteppedUp
from controller.signals.messages import CarPress, Doorway, Indicator, Power, Switch
from devices.drive import Drive
from devices.load_sensor import LoadSensor


@dataclass(kw_only=True, eq=False)
class Elevator(Actor):
    spec: CarSpec
    bank: Bank
    program: CarProgram
    watched: bool = False  # by people who can choose another way
    _sensors: Sensors = field(init=False)
    _signs: Signs = field(default_factory=Signs)
    _hoist: Hoist = field(init=False)
    _motor: Motor = field(init=False)
    _door: DoorOperator = field(init=False)
    _panel: Panel = field(init=False)
    _decks: tuple[Cabin, ...] = field(init=False)
    _cabin: Cabin | DoubleDeck = field(init=False)  # all of them, as one
    _landing_door_lags: bool = False  # the car's door has just opened for riders, or closed
    _gone_owed_to: int | None = None  # the floor at which it has left somebody behind
    # What others were last told, so that nothing is sent twice.
    _shown: Doorway = field(init=False)
    _shown_by_letter_us: int = -1  # when a `Doorway` last went as a letter, and not as a note
    _shown_in_service: bool = True

    def start(self) -> None:
        spec = self.spec
        sensors = self._sensors = Sensors(spec.local_start)
        drive = Drive(len(self.bank.local_floors), spec.local_start)
        self._hoist = Hoist(self, spec, sensors, drive)
        self._motor = Motor(self, spec, sensors, drive, self._hoist)
        self._door = DoorOperator(self, spec, sensors)
        self._panel = Panel(self, spec, sensors)
        if spec.decks == 1:
            self._cabin = self._new_cabin(sensors, 0)
            self._decks = (self._cabin,)
        else:
            self._decks = tuple(self._new_cabin(Sensors(spec.local_start), deck) for deck in (0, 1))
            self._cabin = DoubleDeck(sensors, self._decks)
        self._shown = Doorway(spec.local_number, "closed")
        self.program.start(
            CarIO(self, sensors, self._signs, self._hoist, self._motor, self._door, self._panel)
        )

    def _new_cabin(self, readings: Sensors, deck: int) -> Cabin:
        spec, scale = self.spec, LoadSensor(self.spec.capacity // self.spec.decks)
        return Cabin(
            self, spec, self._sensors, self.bank, self._signs, self._door, scale, readings, deck
        )

    @property
    def has_work(self) -> bool:
        return self._sensors.load > 0 or self._panel.any_lit

    @property
    def last_progress_us(self) -> int:
        return self._cabin.last_exit_us

    def position_at(self, now_us: int) -> float:
        """Returns where it is, for a live picture: events tell of a run only when it has ended."""
        return self._motor.position_at(now_us)

    def read(self, message: object) -> None:
        if isinstance(message, DoorTimer):
            self._finish_door_move()
        elif isinstance(message, HoistTimer):
            self._finish_hoist_move()
        elif isinstance(message, Wake):
            pass
        elif isinstance(message, OfferAnswer):
            self._take_answer(message)
        elif isinstance(message, Locked):
            self._lock(message)
        elif isinstance(message, MotorTimer):
            self._motor.finish_stretch()
        else:
            self._sense(message)
            self.program.read(message)

    def react(self) -> None:
        """Gives the program and the people their turns, and tells the floor what came of it."""
        if self._landing_door_lags:
            self._wait_for_landing_door()
            return
        sensors, program = self._sensors, self.program

        # The program sets the signs that riders go by, and they step out.
        program.supervise()
        if sensors.door == "open" and sensors.load:
            self._cabin.let_out()

        # It steers and sets the signs for the landing. People there see them, and step in.
        program.scan()
        if not sensors.locked:
            self._show_doorway()
            if sensors.door == "open":
                self._cabin.let_in()

        # Now that it knows who is passing, it may begin to close the door.
        program.conclude()
        if sensors.door != self._shown.door:
            self._show_doorway()

        if sensors.dead or sensors.supply == "none":
            self._motor.turn(None)  # this halts the hoist too, whatever the program does
        if self._gone_owed_to and sensors.drive != "starting":
            self._send_gone(self._gone_owed_to)
        if self.watched:
            self._show_indicator()

    def _wait_for_landing_door(self) -> None:
        """Has the floor move its door, so that nobody steps through a closed one.

        The car reacts again within this instant: to the floor's `Locked`, or to its own `Wake`.
        """
        self._landing_door_lags = False
        self._show_doorway()

    # Timers.

    def _finish_hoist_move(self) -> None:
        if self._hoist.finish_move() and self._sensors.drive == "resting":
            self.program.notice_landing()

    def _finish_door_move(self) -> None:
        if not self._door.finish_move():
            return
        self.program.notice_door()
        if self._sensors.door == "closed":
            self._cabin.expect_people(False)
            self._landing_door_lags = True
        elif self._sensors.load:
            self._landing_door_lags = True
            self.after(0, Wake())  # the floor need not answer a door that has opened

    # Boarding.

    def _take_answer(self, answer: OfferAnswer) -> None:
        self._cabin.take_answer(answer)
        if person := answer.person:
            self.program.notice_boarder()
            self._panel.press(person.destination, answer.deck)
            self.program.read(CarPress(person.destination, answer.deck))

    def _lock(self, locked: Locked) -> None:
        self._door.take_lock()
        if locked.left_behind:
            self._gone_owed_to = self._sensors.floor

    def _send_gone(self, floor: int) -> None:
        self._gone_owed_to = None
        for deck in range(self.spec.decks):
            self.send(hall_address(self.bank, floor, deck), Gone(self.spec.local_number))

    def _show_doorway(self) -> None:
        signs, door, shown = self._signs, self._sensors.door, self._shown
        if door == shown.door and (
            door == "closed"
            or (
                signs.direction == shown.direction
                and signs.admits is shown.admits
                and signs.answered == shown.answered
            )
        ):
            return
        if door == "open" and signs.dwell_over:
            # The door would close before `SteppedUp` could come. An offer holds it for the answer.
            self._cabin.expect_people(True)
        # A closing door matters to the floor only when somebody comes, so a note will do. But a
        # note is read first, and must not overtake a letter that was sent in this same instant.
        as_note = door == "closing" and signs.admits and self._shown_by_letter_us != self.now
        for cabin in self._decks:
            hall = hall_address(self.bank, self._sensors.floor, cabin.deck)
            room = cabin.room() if door in ("opening", "open") else 0
            self._shown = doorway = Doorway(
                shown.car, door, signs.direction, signs.admits, signs.answered, room
            )
            if as_note:
                self.leave_note(hall, doorway)
            else:
                self._shown_by_letter_us = self.now
                self.send(hall, doorway)

    def _show_indicator(self) -> None:
        sensors, signs = self._sensors, self._signs
        floor, run, door_open = sensors.floor, sensors.run, sensors.door in ("opening", "open")
        shown = Indicator(
            self.address, floor, run, signs.direction, door_open, sensors.load, signs.in_service
        )
        self.leave_note(SCHEDULER, shown)
        if signs.in_service != self._shown_in_service:
            self._shown_in_service = signs.in_service
            self.send(SCHEDULER, Wake())

    # Buttons, faults and switches.

    def _sense(self, message: object) -> None:
        """Lets the machinery feel a message that the program is about to read."""
        if isinstance(message, SteppedUp):
            self._cabin.expect_people(True)
        elif isinstance(message, CarPress):
            self._panel.press(message.floor, message.deck)
        elif isinstance(message, Switch):
            self._throw(message)
        elif isinstance(message, Power):
            self._sensors.supply = message.supply

    def _throw(self, switch: Switch) -> None:
        sensors = self._sensors
        match switch.kind:
            case "obstruct":
                self._door.obstruct(switch.on)
            case "overload":
                self._cabin.overload(switch.on)
            case "breakdown":
                self._hoist.drive.dead = sensors.dead = switch.on
            case "fire":
                sensors.fire_recall = switch.floor if switch.on else None
            case word if switch.on:
                sensors.switches.add(word)
            case word:
                sensors.switches.discard(word)
