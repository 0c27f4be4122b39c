"""The live console, in a real pseudo-terminal whose screen is emulated."""

import os
import sys
import termios
import time
from contextlib import suppress

import pexpect
import pyte
import pytest

from tests.bench import read_trace


class Terminal:
    def __init__(self, folder, *arguments):
        self.screen = pyte.HistoryScreen(100, 30, history=10_000)
        self._stream = pyte.ByteStream(self.screen)
        self.child = pexpect.spawn(
            sys.executable,
            ["-m", "controller", *arguments],
            cwd=folder,
            dimensions=(30, 100),
            env=os.environ | {"TERM": "xterm"},
        )
        self.screen.write_process_input = self.child.send

    @property
    def lines(self):
        gone = ["".join(row[x].data for x in range(100)) for row in self.screen.history.top]
        return [line.rstrip() for line in gone + self.screen.display if line.strip()]

    def until(self, text, last_line=False):
        give_up = time.monotonic() + 60
        while not any(
            line == text if last_line else text in line
            for line in self.lines[-1 if last_line else 0 :]
        ):
            assert time.monotonic() < give_up, "\n".join(self.lines)
            with suppress(pexpect.TIMEOUT):
                self._stream.feed(self.child.read_nonblocking(65536, 0.1))

    def status(self):
        self.child.expect(pexpect.EOF, timeout=60)
        self._stream.feed(self.child.before)
        modes = termios.tcgetattr(self.child.child_fd)[3]
        assert modes & termios.ECHO and modes & termios.ICANON
        assert not any("Traceback" in line for line in self.lines)
        self.child.close()
        return self.child.exitstatus


@pytest.fixture
def terminal(tmp_path):
    opened = []

    def start(*arguments):
        opened.append(Terminal(tmp_path, *arguments))
        return opened[-1]

    yield start
    for each in opened:
        each.child.close(force=True)


def test_up_2_brings_the_car_and_the_recording_gives_the_same_events(terminal, hoistway, tmp_path):
    settings = ["three_floor", "--set", "traffic.kind=none", "--duration", "9000"]
    live = terminal(*settings, "--record", "r", "--trace", "a")
    live.until("1 | [ 0] |")
    live.child.send("up 9\rpace 5\rup 2\rcar 1")
    live.until("there is no floor '9'")
    live.until("Car 1 stops at floor 2.")
    live.until("> car 1", last_line=True)  # what is being typed survives the narration
    live.child.send(" 3\r")
    live.until("Car 1 stops at floor 3.")
    live.child.send("quit\r")
    assert live.status() == 0
    hoistway(*settings, "--script", "r", "--trace", "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_pause_step_completion_history_and_ctrl_c(terminal, tmp_path):
    live = terminal("three_floor", "--trace", "t", "--pace", "0.01")
    live.until("pace 0.01")
    live.child.send("pau\t")
    live.until("> pause", last_line=True)
    live.child.send("\r")
    live.until("paused")
    live.child.send("step\r")
    live.until("time 21.0")
    live.child.send("\x1b[A")
    live.until("> step", last_line=True)
    live.child.send("\x03")
    assert live.status() == 130
    assert read_trace(tmp_path / "t")[1][-1] == {
        "t": 21,
        "event": "run_ended",
        "reason": "interrupted",
    }


def test_a_live_run_ends_by_itself_as_an_unpaced_one_does(terminal, hoistway, tmp_path):
    live = terminal("three_floor", "--pace", "200", "--trace", "a")
    live.until("No rule was broken.")
    assert live.status() == 0
    hoistway("three_floor", "--trace", "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_a_dialog_can_be_typed(terminal):
    dialog = terminal("classic", "state_machine")
    dialog.until("seed value")
    dialog.child.send("1\r3\r1\r")
    dialog.until("Elevator 1 - Floor 1 - IDLE_STATE")
    dialog.child.sendeof()
    assert dialog.status() == 0


def test_a_long_quiet_run_shows_its_progress(terminal):
    quiet = terminal("office", "--quiet", "--duration", "2000000")
    quiet.until("Simulating")
    quiet.child.sendintr()
    assert quiet.status() == 130


def test_a_press_with_no_effect_is_answered_and_a_put_off_arrival_is_told_once(terminal):
    live = terminal("three_floor", "--set", "traffic.kind=none", "--pace", "0.01")
    live.until("pace 0.01")
    live.child.send("fire on\rup 2\rperson 2 1\rperson 2 1\rwait 9\rperson 3 1\r")
    live.until("Person 2 arrives on floor 3")
    assert sum("takes no calls in this mode" in line for line in live.lines) == 1
    assert sum("is put off" in line for line in live.lines) == 1
