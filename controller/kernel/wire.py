"""Wires between programs, which may lose, repeat and delay what they carry.

A message on a wire is whole state: it makes every earlier one of its type, from the same sender,
obsolete. So only the newest matters, and three rules are enough.

1. The sender numbers its packets, and sends the newest of each type until it is acknowledged.
2. The recipient acknowledges every packet, a repeat too, as its last acknowledgement may be lost.
3. It passes a message on only if the number is the highest that it has seen for that type.

When all is acknowledged nothing more is sent, so an idle building costs nothing. While the wires
have never been anything but perfect, messages go as plain mail.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from random import Random
from typing import Any, Final, NamedTuple

from controller.kernel.actor import Actor
from controller.kernel.randomness import between, stream
from controller.kernel.time import SECOND

RESEND_US: Final = SECOND // 5
# At this loss, five keep-alives a second are as likely as not to be missed for three seconds.
DEAD_FROM_LOSS: Final = 0.95
SILENCE_US: Final = 3 * SECOND  # after this long without a keep-alive, a `Link` is taken for lost


@dataclass(frozen=True)
class Wiring:
    """How badly a bank's wires work at the start."""

    loss: float = 0.0  # the share of packets that are lost
    duplicate: float = 0.0  # the share that come twice
    delay_us: tuple[int, int] = (0, 0)  # the least and the most
    seed: int = 0

    @property
    def is_perfect(self) -> bool:
        return not (self.loss or self.duplicate or self.delay_us[1])

    def delays_us(self, random: Random, loss: float) -> Iterator[int]:
        """Yields how long each copy of one packet takes. A lost packet has none."""
        if random.random() >= loss:
            for _ in range(2 if random.random() < self.duplicate else 1):
                least, most = self.delay_us
                # Whole milliseconds, to keep the times in a trace readable.
                yield least + 1000 * between(random, 0, (most - least) // 1000)


class Packet(NamedTuple):
    sender: int
    number: int
    message: Any


class Ack(NamedTuple):
    sender: int
    kind: type
    number: int


class Resend(NamedTuple):
    """A timer. It is stale if that packet has been acknowledged, or replaced."""

    to: int
    kind: type
    number: int


class Loss(NamedTuple):
    """From now on, this share of packets is lost."""

    share: float


WIRE_MAIL: Final = (Packet, Ack, Resend, Loss)


@dataclass(eq=False)
class WireEnd:
    """One actor's end of all its wires. Its owner gives it all `WIRE_MAIL`, through `take`."""

    actor: Actor
    wiring: Wiring
    loss: float = field(init=False)
    uses_packets: bool = field(init=False)
    _sent: int = 0
    # By recipient and type.
    _unacknowledged: dict[tuple[int, type], Packet] = field(default_factory=dict)
    _highest: dict[tuple[int, type], int] = field(default_factory=dict)  # by sender and type
    _random: Random | None = None

    def __post_init__(self) -> None:
        self.loss, self.uses_packets = self.wiring.loss, not self.wiring.is_perfect

    @property
    def is_dead(self) -> bool:
        """A dead wire carries nothing. What is unacknowledged waits until it works again."""
        return self.loss >= DEAD_FROM_LOSS

    def send(self, to: int, message: object) -> None:
        if self.uses_packets:
            self._send_packet(to, message)
        else:
            self.actor.send(to, message)

    def take(self, mail: Packet | Ack | Resend | Loss) -> object | None:
        """Handles the wires' own mail. Returns the message in it, if that is new."""
        if isinstance(mail, Packet):
            return self._unpack(mail)
        if isinstance(mail, Loss):
            self._change_loss(mail.share)
        elif isinstance(mail, Ack):
            if self._is_pending(mail.sender, mail.kind, mail.number):
                del self._unacknowledged[mail.sender, mail.kind]
        elif self._is_pending(mail.to, mail.kind, mail.number):
            self._try(mail.to, self._unacknowledged[mail.to, mail.kind])
        return None

    def forget(self) -> None:
        """Stops resending, as a program does when it crashes."""
        self._unacknowledged.clear()

    def _send_packet(self, to: int, message: object) -> None:
        self._sent += 1
        packet = Packet(self.actor.address, self._sent, message)
        self._unacknowledged[to, type(message)] = packet
        self._try(to, packet)

    def _try(self, to: int, packet: Packet) -> None:
        if not self.is_dead:
            self._transmit(to, packet)
            self.actor.after(RESEND_US, Resend(to, type(packet.message), packet.number))

    def _is_pending(self, to: int, kind: type, number: int) -> bool:
        packet = self._unacknowledged.get((to, kind))
        return packet is not None and packet.number == number

    def _unpack(self, packet: Packet) -> object | None:
        if self.is_dead:
            return None
        kind = type(packet.message)
        self._transmit(packet.sender, Ack(self.actor.address, kind, packet.number))
        if packet.number <= self._highest.get((packet.sender, kind), 0):
            return None
        self._highest[packet.sender, kind] = packet.number
        message: object = packet.message
        return message

    def _change_loss(self, share: float) -> None:
        was_dead, self.loss = self.is_dead, share
        self.uses_packets |= share > 0
        if was_dead and not self.is_dead:
            for (to, _), packet in list(self._unacknowledged.items()):
                self._send_packet(to, packet.message)  # a new number, so its old timer is stale

    def _transmit(self, to: int, mail: Packet | Ack) -> None:
        # Each actor draws from a stream of its own, so the order in which they run cannot matter.
        random = self._random = self._random or stream(self.wiring.seed, f"wire/{self.actor.name}")
        for delay in self.wiring.delays_us(random, self.loss):
            self.actor.send(to, mail, delay)


@dataclass(eq=False)
class Link:
    """A supervised connection: each end gives up after `SILENCE_US` without keep-alives.

    The keep-alives are not simulated one by one, which would make an idle hour costly. A timer
    set when the link is cut runs out when they would have been missed.
    """

    up: bool = True
    _cuts: int = 0

    def cut(self) -> int:
        """Takes the link down, and returns the token for that timer."""
        self.up = False
        self._cuts += 1
        return self._cuts

    def restore(self) -> None:
        self.up = True

    def silent_since(self, token: int) -> bool:
        return not self.up and token == self._cuts
