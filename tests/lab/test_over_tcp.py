"""`serve`, with real sockets and the wall clock. So the tests are few, and do much at once."""

import re
import signal
import socket
import subprocess
import sys
import time

import psutil
import pytest

from tests.bench import read_trace
from tests.lab.bench import example
from tests.lab.outside import BROADCASTING, HOISTWAY, driving, needs_hosts, soon

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="needs sh")]


class Served:
    def __init__(self, folder, cars, *options):
        self.folder, self._said = folder, folder / "said.txt"
        with self._said.open("w") as said:
            command = [*HOISTWAY, "serve", "lab", "--port=0", f"--cars={cars}", *options]
            self.process = subprocess.Popen(
                command, cwd=folder, stdin=subprocess.PIPE, stdout=said, stderr=said, text=True
            )
        self.hears(f"Car {cars} listens on ")
        self.ports = [int(port) for port in re.findall(r"port (\d+)", self._said.read_text())]

    def hears(self, text):
        soon(lambda: text in self._said.read_text())

    def type(self, line):
        print(line, file=self.process.stdin, flush=True)

    def connect(self, car):
        return socket.create_connection(("127.0.0.1", self.ports[car - 1]), timeout=30)


@pytest.fixture
def serve(tmp_path):
    started = []
    yield lambda *options: started.append(Served(tmp_path, *options)) or started[-1]
    for each in started:
        each.process.terminate()
        each.process.communicate()


def ask(client, *request):
    client.sendall(bytes(request).ljust(4, b"\0"))
    return list(client.recv(4))


def test_the_protocol_with_clients_that_misbehave(serve, hoistway, tmp_path):
    server = serve(3, "--set=lab.start=at_floor", "--trace=t.jsonl")
    with server.connect(1) as first, server.connect(2) as deaf, server.connect(3) as flood:
        first.sendall(bytes([0, 0, 0, 0, 77, 1, 2, 3, 7, 0]))  # a reload, nonsense, and half a read
        time.sleep(0.1)
        first.sendall(bytes(2))
        assert list(first.recv(4)) == [7, 1, 0, 0]
        assert ask(first, 6, 0, 3) == ask(first, 6, 1, 0) == ask(first, 6, 9, 9) == [6, 0, 0, 0]
        first.sendall(bytes([3, 255, 0, 0]))
        server.hears("255 is the -1")
        first.sendall(bytes([10, 0, 0, 0]))
        server.hears("request 10 gets no reply here")

        server.type("hold 1 down 3\nobstruct 1 on")
        soon(lambda: ask(first, 9) == [9, 1, 0, 0])
        assert (ask(first, 6, 1, 2), ask(first, 8)) == ([6, 1, 0, 0], [8, 0, 0, 0])
        assert ask(deaf, 6, 1, 2) == [6, 0, 0, 0]  # each car has its own panel

        flood.sendall(bytes([5, 0, 0, 0]) * 60_000 + bytes([5, 1, 0, 0, 5, 0, 0, 0]) * 1500)
        server.hears("car 3: the controller floods")
        deaf.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1)
        with pytest.raises(ConnectionError):
            while True:
                deaf.sendall(bytes([7, 0, 0, 0]) * 1000)
        server.hears("car 2: the controller asks, but never reads")

        with server.connect(1) as second:
            server.hears("a second client")
            first.sendall(bytes([1, 1, 0, 0]))
            soon(lambda: ask(first, 7) == [7, 0, 0, 0])
            first.close()
            assert ask(second, 9) == [9, 1, 0, 0]
            server.hears("Car 1 halts between")
    server.type("quit")
    assert server.process.wait(30) == 0
    assert "identical" in hoistway("replay", "t.jsonl").stdout


def test_controllers_are_started_killed_and_ended_with_their_children(serve, tmp_path):
    command = "(setsid sleep 600 &); sleep 600 & echo car {id}; " + driving(
        example("ttk4145"), "--cars 2"
    )
    server = serve(2, "--controller", command, "--rules=ttk4145", "--trace=t.jsonl")
    server.hears("The controller of car 2 connects")
    server.type("person 2 1\nrestart 2")
    server.hears("Person 1 leaves")
    soon(lambda: (tmp_path / "car-2.log").read_text() == "car 2\ncar 2\n")
    family = psutil.Process(server.process.pid).children(recursive=True)
    assert [each.name() for each in family].count("sleep") == 4  # the restart has left none over
    server.process.send_signal(signal.SIGINT)
    assert server.process.wait(30) == 130
    soon(lambda: not any(each.is_running() and each.status() != "zombie" for each in family))
    assert read_trace(tmp_path / "t.jsonl")[1][-1]["reason"] == "interrupted"
    assert (tmp_path / "car-1.log").read_text() == "car 1\n"  # it never saw its port close


def test_a_script_is_paced_and_the_run_ends_at_its_duration(hoistway, tmp_path):
    (tmp_path / "s.txt").write_text("at 1 up 2\nwait 0.5\ncar 1 4\n")
    began = time.monotonic()
    hoistway("serve", "lab", "--port=0", "--script=s.txt", "--duration=3", "--trace=t.jsonl")
    assert time.monotonic() - began > 3
    events = read_trace(tmp_path / "t.jsonl")[1]
    assert [e["t"] for e in events if e["event"] in ("command", "run_ended")] == [1, 1.5, 3]


def test_serve_knows_its_own_lag(serve, tmp_path):
    """The controller is sound, but it cannot see its floor while the server is frozen."""
    options = ["--rules=ttk4235", "--set=lab.start=at_floor", "--trace=t.jsonl"]
    server = serve(1, "--controller", driving(example("ttk4235")), *options)
    server.hears("The controller of car 1 connects")
    server.type("wait 1\ncar 1 2")
    server.hears("Car 1 leaves floor 1")
    server.process.send_signal(signal.SIGSTOP)
    time.sleep(3.5)
    server.process.send_signal(signal.SIGCONT)
    server.hears("is not judged: hoistway itself lagged")
    server.type("quit")
    server.hears("not judged because of a delay; run it again")
    assert server.process.wait(30) == 0


@needs_hosts
def test_serve_can_cut_a_real_controller_off(serve):
    command = driving(example("ttk4145"), BROADCASTING.format(2)).replace("--port {port}", "")
    server = serve(2, "--isolate", "--controller", command, "--trace=t.jsonl")
    server.hears("The controller of car 1 connects")
    server.hears("The controller of car 2 connects")
    server.type("wait 3\nup 3 1\nwait 1\nunplug 2 on\nwait 2\ndown 4 1\nwait 1\nquit")
    assert server.process.wait(30) == 0
    events = read_trace(server.folder / "t.jsonl")[1]
    lit = [(e["floor"], e["car"]) for e in events if e["event"] == "button_lamp_set" and e["on"]]
    assert sorted(lit) == [(3, 1), (3, 2), (4, 1)]
