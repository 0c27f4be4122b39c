"""The real program, real sockets and the wall clock. So the tests are few, and do much at once."""

import json
import re
import shlex
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from tests.bench import read_trace
from tests.lab.bench import example, having, variant

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="needs sh")]
HOISTWAY = [sys.executable, "-m", "controller"]


def driving(program, more=""):
    return f"{shlex.join([*HOISTWAY, 'drive', program])} --port {{port}} --id {{id}} {more}"


def soon(condition):
    give_up = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.01)


class Served:
    def __init__(self, folder, cars, *options):
        self._said = folder / "said.txt"
        with self._said.open("w") as said:
            command = [*HOISTWAY, "serve", "lab", "--port=0", f"--cars={cars}", *options]
            self.process = subprocess.Popen(
                command, cwd=folder, stdin=subprocess.PIPE, stdout=said, stderr=said, text=True
            )
        self.hears(f"Car {cars} listens on 127.0.0.1")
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
    command = "(setsid sleep 600 & echo $! >> pids); sleep 600 & echo car {id}; " + driving(
        example("ttk4145"), "--cars 2"
    )
    server = serve(2, "--controller", command, "--rules=ttk4145", "--trace=t.jsonl")
    server.hears("The controller of car 2 connects")
    server.type("person 2 1\nrestart 2")
    server.hears("Person 1 leaves")
    soon(lambda: (tmp_path / "car-2.log").read_text() == "car 2\ncar 2\n")
    family = psutil.Process(server.process.pid).children(recursive=True)
    assert [each.name() for each in family].count("sleep") == 2
    family.append(psutil.Process(int((tmp_path / "pids").read_text().split()[-1])))
    server.process.send_signal(signal.SIGINT)
    assert server.process.wait(30) == 130
    soon(lambda: not any(each.is_running() and each.status() != "zombie" for each in family))
    assert read_trace(tmp_path / "t.jsonl")[1][-1]["reason"] == "interrupted"


def test_a_script_is_paced_and_the_run_ends_at_its_duration(hoistway, tmp_path):
    (tmp_path / "s.txt").write_text("at 1 up 2\nwait 0.5\ncar 1 4\n")
    began = time.monotonic()
    hoistway("serve", "lab", "--port=0", "--script=s.txt", "--duration=3", "--trace=t.jsonl")
    assert time.monotonic() - began > 3
    events = read_trace(tmp_path / "t.jsonl")[1]
    assert [e["t"] for e in events if e["event"] in ("command", "run_ended")] == [1, 1.5, 3]


def test_the_judge_over_tcp(hoistway, tmp_path):
    subprocess.run(
        ["cc", "-o", tmp_path / "client", Path(__file__).with_name("client.c")], check=True
    )
    # The rules, the controller, further options, the exit status, and the rules that fail.
    cases = [
        ("ttk4235", "./client {port}", [], 0, []),
        ("ttk4235", driving(variant("ShortDoor4235")), ["--only=start"], 1, ["door_time"]),
        ("ttk4145", driving(variant("ClearsBoth")), ["--only=both_ways"], 1, ["one_direction"]),
        (
            "ttk4145",
            driving(variant("IgnoresObstruction4145")),
            ["--only=obstruction"],
            1,
            ["obstruction"],
        ),
        (
            "ttk4145",
            driving(example("ttk4145"), "--cars 2"),
            ["--only=kill_and_restart", "--cars=2"],
            0,
            [],
        ),
        ("ttk4235", "echo no such luck {port}; exit 7", [], 3, []),
    ]

    def judge(case):
        rules, controller, options, status, _ = case
        command = ["judge", "--rules", rules, "--controller", controller, "--json", *options]
        return json.loads(hoistway(*command, status=status).stdout)

    with ThreadPoolExecutor(len(cases)) as pool:
        answers = list(pool.map(judge, cases))
    assert [having("fail", each["rules"]) for each in answers] == [case[-1] for case in cases]
    assert set(answers[0]["rules"].values()) == {"pass"}
    assert "status 7; its last words: 'no such luck" in answers[-1]["scenarios"][0]["reason"]


def test_a_judge_that_lags_is_inconclusive(tmp_path):
    """The controller is sound, but it overruns its floor whenever the judge is frozen."""
    options = ["--controller", driving(example("ttk4235")), "--only=start", "--json"]
    command = [*HOISTWAY, "judge", "--rules=ttk4235", *options]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as judge:
        while judge.poll() is None:
            judge.send_signal(signal.SIGSTOP)
            time.sleep(1.2)
            judge.send_signal(signal.SIGCONT)
            time.sleep(1)
        answer = json.load(judge.stdout)
    assert (judge.returncode, answer["findings"]) == (3, [])
    assert "too busy" in answer["scenarios"][0]["reason"]
