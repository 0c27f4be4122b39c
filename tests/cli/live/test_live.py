"""The live console, in a real pseudo-terminal whose screen is emulated."""

import io
import os
import re
import sys
import time
from contextlib import suppress

import pyte
import pytest
from websockets.sync.client import connect

from tests.bench import read_trace

termios = pytest.importorskip("termios", reason="Windows has no pseudo-terminals for pexpect")
pexpect = pytest.importorskip("pexpect")


class Terminal:
    def __init__(self, folder, *arguments, term="xterm"):
        self.screen = pyte.HistoryScreen(100, 30, history=10_000)
        self._stream = pyte.ByteStream(self.screen)
        self.child = pexpect.spawn(
            sys.executable,
            ["-m", "controller", *arguments],
            cwd=folder,
            dimensions=(30, 100),
            env=os.environ | {"TERM": term, "BROWSER": "true"},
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

    def start(*arguments, **options):
        opened.append(Terminal(tmp_path, *arguments, **options))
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
    assert "> up 9" in live.lines
    live.until("Car 1 stops at floor 2.")
    live.until("> car 1", last_line=True)  # what is being typed survives the narration
    live.child.send(" 3\r")
    live.until("Car 1 stops at floor 3. Its door opens.")
    live.child.send("exit\r")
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


def test_pasted_lines_run_and_an_unfinished_one_waits(terminal, tmp_path):
    live = terminal("three_floor", "--set", "traffic.kind=none", "--pace", "0.01", "--record", "r")
    live.until("pace 0.01")
    live.child.send("up \x1b[200~2\r\n\ndown 3\rdown 2\ncar 1\x1b[201~")
    live.until("> car 1", last_line=True)
    live.child.send(" 3\rquit\r")
    assert live.status() == 0
    recorded = [line.split(" ", 2)[2] for line in (tmp_path / "r").read_text().splitlines()[1:]]
    assert recorded == ["up 2", "down 3", "down 2", "car 1 3", "quit"]


@pytest.mark.slow
def test_page_down_turns_from_all_banks_to_each(terminal):
    live = terminal("supertall", "--set", "traffic.kind=none", "--pace", "1")
    live.until("each car's floor")
    live.child.send("\x1b[6~" * 3 + "\x1b[5~")
    live.until("low_b: cars 7 to 12")
    live.child.send("quit\r")
    assert live.status() == 0


def test_a_resize_leaves_one_picture_below_the_narration(terminal):
    live = terminal("three_floor", "--set", "traffic.kind=none", "--pace", "0.01")
    live.until("pace 0.01")
    live.child.send("pause\rup 2\r")
    live.until("Car 1 leaves floor 1")
    live.until("paused")
    # A terminal may make anything of the old screen, so all of it must be drawn again.
    live.screen.resize(12, 100)
    live.screen.erase_in_display(2)
    live.child.setwinsize(12, 100)
    live.until("Car 1 leaves floor 1")
    live.until("paused")
    assert sum(line.startswith("time ") for line in live.lines) == 1


def test_a_dumb_terminal_gets_plain_lines(terminal):
    live = terminal("three_floor", "--pace", "0.01", term="dumb")
    live.child.logfile_read = received = io.BytesIO()
    live.child.send("up 2\r")
    live.until("The up button on floor 2 lights up.")
    live.child.sendeof()
    assert live.status() == 0
    assert b"\x1b" not in received.getvalue()


@pytest.mark.slow
def test_closing_the_terminal_loses_no_file(terminal, tmp_path, monkeypatch):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    files = ["--record", "r", "--passengers", "p", "--report", "h"]
    live = terminal("three_floor", "--pace", "0.01", *files)
    live.until("pace 0.01")
    live.child.send("person 2 3\r")
    live.until("Person 1 arrives")
    live.child.ptyproc.fileobj.close()
    live.child.wait()
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["h", "p", "r", "temporary"]
    assert (tmp_path / "r").read_text().endswith(" quit\n")
    assert (tmp_path / "p").read_text("utf-8").splitlines()[1].startswith("1,")


def test_after_a_run_with_a_page_other_lines_are_answered_and_ctrl_d_leaves(terminal):
    live = terminal("three_floor", "--web", "--duration", "1", "--pace", "1000")
    live.until("The run starts when")
    live.child.send("\r")
    live.until("its page stays up")
    live.child.send("up 2\r")
    live.until("It takes no more commands")
    live.child.sendeof()
    assert live.status() == 0


def test_the_terminal_has_its_picture_in_a_second_run_too(terminal):
    live = terminal("three_floor", "--web", "--set=traffic.kind=none", "--pace=0.01")
    live.until("The run starts when")
    [address] = re.findall(r"http(\S+)/\?(\S+)", "\n".join(live.lines))
    with connect("ws{}/live?{}".format(*address), proxy=None, close_timeout=0) as tab:
        tab.send("quit")
        live.until("its page stays up")
        tab.send("again")
        live.until("pace 0.01; try help")
    live.child.send("up 2\r")
    live.until("car 1: going up")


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
    live.child.send("help zzz\r")
    live.until("there is no help")
    live.child.send("fire on\rup 2\rperson 2 1\rperson 2 1\rwait 9\rperson 3 1\r")
    live.until("Person 2 arrives on floor 3")
    live.until("--- delivered 0, longest wait 9.0 s ---")
    assert sum("the fire alarm is on, so no calls" in line for line in live.lines) == 1
    assert sum("is put off" in line for line in live.lines) == 1
    assert max(len(line) for line in live.lines if "--" not in line) < 100  # none broke at the edge


def test_the_lab_takes_the_course_s_single_keys_and_then_words(terminal):
    lab = terminal("serve", "lab", "--port", "0", "--cars", "2", "--keys")
    lab.until("car 2: motor off, door closed, indicator dark, NO CONTROLLER")
    for keys, line in [
        ("w", "up 2 1"),
        ("2V", "hold 2 cab 4"),
        ("v", "release 2 cab 4"),
        ("-", "obstruct 2 on"),
    ]:
        lab.child.send(keys)
        lab.until(f"> {line}")
    lab.child.send("\x1bOQ")  # F2
    lab.until("F2 for single keys")
    lab.child.send("quit\r")
    assert lab.status() == 0


def test_two_ctrl_c_stop_a_plug_in_that_loops_and_give_the_terminal_back(terminal, tmp_path):
    (tmp_path / "loops.py").write_text(
        "class Loops:\n"
        "    def assign(self, view):\n"
        "        print('stuck')\n"
        "        while True: pass\n"
    )
    live = terminal("three_floor", "--set", "dispatch.algorithm=loops.py:Loops")
    live.until("pace 1")
    live.child.send("up 2\r")
    live.until("stuck")
    live.child.send("\x03")
    time.sleep(0.3)  # or the two might count as one
    live.child.send("\x03")
    assert live.status() == 130
