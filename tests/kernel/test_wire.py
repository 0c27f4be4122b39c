"""Two ports, with the test in place of the wire."""

from typing import NamedTuple

import pytest

from controller.kernel.actor import Actor, Outbox
from controller.kernel.wire import RESEND_US, Ack, Loss, Packet, Resend, WireEnd, Wiring


class State(NamedTuple):
    value: int


class Other(NamedTuple):
    value: int


def port(address, **wiring):
    return WireEnd(Actor(address=address, name=f"end {address}"), Wiring(**wiring))


def sent(port, kind=None):
    """Empties its outbox. With no kind: the time and the message of each letter."""
    letters = [(each.due, each.message) for each in reversed(port.actor.outbox.letters)]
    port.actor.outbox = Outbox()
    return [mail for _, mail in letters if isinstance(mail, kind)] if kind else letters


@pytest.fixture
def ends():
    return port(1, delay_us=(1000, 1000)), port(2, delay_us=(1000, 1000))


def test_a_perfect_wire_is_plain_mail_until_it_first_loses():
    a = port(1)
    a.take(Loss(0))
    a.send(2, State(1))
    assert sent(a) == [(0, State(1))]
    a.take(Loss(0.1))
    a.take(Loss(0))
    a.send(2, State(2))
    assert sent(a) == [(0, Packet(1, 1, State(2))), (RESEND_US, Resend(2, State, 1))]


def test_a_packet_is_sent_again_until_it_is_acknowledged(ends):
    a, b = ends
    a.send(2, State(7))
    [timer] = sent(a, Resend)
    a.take(timer)
    (_, packet), (_, timer) = sent(a)
    assert b.take(packet) == State(7)
    a.take(*sent(b, Ack))
    a.take(timer)
    assert sent(a) == []


def test_old_and_repeated_packets_are_acknowledged_but_not_passed_on(ends):
    a, b = ends
    for message in (Other(1), State(2), State(3)):
        a.send(2, message)
    other, old, new = sent(a, Packet)
    assert [b.take(each) for each in (new, old, new, other)] == [State(3), None, None, Other(1)]
    assert [ack.number for ack in sent(b, Ack)] == [3, 2, 3, 1]


def test_only_the_newest_is_resent_and_an_old_acknowledgement_does_not_stop_it(ends):
    a, _ = ends
    a.send(2, State(1))
    a.send(2, State(2))
    timers = sent(a, Resend)
    a.take(Ack(2, State, 1))
    for timer in timers:
        a.take(timer)
    assert sent(a, Packet) == [Packet(1, 2, State(2))]


def test_a_dead_wire_is_silent_and_then_carries_what_is_owed(ends):
    a, _ = ends
    a.take(Loss(0.95))
    a.send(2, State(1))
    a.send(2, State(2))
    assert (a.take(Packet(2, 1, State(9))), sent(a)) == (None, [])
    a.take(Loss(0))
    assert [packet.message for packet in sent(a, Packet)] == [State(2)]


def test_the_shares_and_delays_are_as_asked():
    a = port(1, loss=0.3, duplicate=0.1, delay_us=(100_000, 500_000))
    for n in range(10_000):
        a.send(2, State(n))
    packets = [(due, mail) for due, mail in sent(a) if isinstance(mail, Packet)]
    arrived, delays = len({mail for _, mail in packets}), [due for due, _ in packets]
    # Three standard deviations are 137 and 75.
    assert arrived == pytest.approx(7000, abs=137)
    assert len(packets) - arrived == pytest.approx(arrived / 10, abs=75)
    assert (min(delays), max(delays)) == (100_000, 500_000)
