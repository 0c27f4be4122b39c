"""Who is let in, and how much they may send."""

import http.client
import json
import socket
import time
from urllib.request import ProxyHandler, build_opener

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.bench import read_trace

pytestmark = pytest.mark.slow
EMPTY = ["three_floor", "--set=traffic.kind=none", "--duration=100000"]


def status_of(run, path, **headers):
    connection = http.client.HTTPConnection(run.host, timeout=30)
    connection.request("GET", path, headers=headers)
    return connection.getresponse().status


def talk(run, query=None, **options):
    return connect(f"ws://{run.host}/live?{query or run.query}", proxy=None, **options)


def until(tab, key):
    return next(news[key] for text in tab if (news := json.loads(text)).get(key))


def test_only_the_printed_address_from_its_own_page_is_served(live):
    run = live(*EMPTY)
    for path in ("/", "/report", "/recording", "/why/1"):
        whole = f"{path}?{run.query}"
        assert status_of(run, whole) == status_of(run, whole, Origin=f"http://{run.host}") == 200
        assert status_of(run, path) == status_of(run, f"{path}?token=%C3%A9") == 403
        assert status_of(run, whole, Origin="http://other.example") == 403
        assert status_of(run, whole, Host="other.example") == 403
    for options in (
        {"query": "token=guess"},
        {"origin": "http://other.example"},
        {"origin": "null"},
    ):
        with pytest.raises(InvalidStatus, match="403"), talk(run, **options):
            pass
    run.type("quit")
    assert run.status() == 0


def test_messages_are_limited_and_a_deaf_tab_holds_nothing_up(live):
    run = live("office", "--pace=200", "--duration=600")
    run.process.stdin.close()  # the end of a pipe ends neither the run nor its page

    with talk(run, max_queue=1, close_timeout=0), talk(run) as tab, talk(run) as wordy:
        wordy.send("x" * 2000)
        with pytest.raises(ConnectionClosed, match="1009"):
            list(wordy)
        tab.send("wait 1000")
        assert "for the terminal" in until(tab, "refused")
        for _ in range(100):
            tab.send("close 1")
        assert "too many" in until(tab, "refused")
        assert until(tab, "ended") == "The run is over."
        tab.send("leave")
        assert run.status() == 0


def test_the_page_says_why_a_plug_in_failed_and_keeps_the_recording(live, tmp_path):
    (tmp_path / "mine.py").write_text("class Mine:\n    def assign(self, *_):\n        1 / 0\n")
    run = live(*EMPTY, "--set=dispatch.algorithm=mine.py:Mine")
    with talk(run) as tab:
        tab.send("up 2")
        ended = until(tab, "ended")
        assert ended.startswith("Error: plug-in") and "line 3: ZeroDivisionError" in ended
        assert status_of(run, f"/recording?{run.query}") == 200
        tab.send("leave")
        assert run.status() == 1


def test_a_script_is_paced_under_the_page(live, tmp_path):
    (tmp_path / "s.txt").write_text("at 5 up 2\nwait 5\nquit\n")
    run = live(*EMPTY, "--script=s.txt", "--pace=10", "--record=r.txt")
    with talk(run, close_timeout=0):
        assert run.status() == 0
    assert (tmp_path / "r.txt").read_text().splitlines()[1:] == ["at 5 up 2", "at 10 quit"]


def test_the_browser_gets_an_address_that_works_once_and_the_run_waits_for_it(live, tmp_path):
    (opener := tmp_path / "open").write_text('#!/bin/sh\necho "$1" > new && mv new opened\n')
    opener.chmod(0o700)
    run = live("three_floor", "--pace=100", opener=str(opener))
    run.process.stdin.close()
    while not (tmp_path / "opened").exists():
        assert run.process.poll() is None
        time.sleep(0.05)
    once = (tmp_path / "opened").read_text().strip()
    assert run.query not in once
    with build_opener(ProxyHandler({})).open(once) as page:
        assert page.url == run.address
    assert status_of(run, f"/?{once.partition('?')[2]}") == 403
    time.sleep(2)  # in which it would have finished
    with talk(run) as tab:
        assert not json.loads(tab.recv())["ended"]
        assert until(tab, "ended") == "The run is over."


def test_another_run_reads_a_module_anew_and_keeps_the_earlier_files(live, tmp_path):
    (tmp_path / "plugin.py").write_text("from mine import Mine")
    mine = tmp_path / "mine.py"
    mine.write_text("class Mine:\n    def assign(self, view):\n        return view.first\n")
    run = live("three_floor", "--pace=1000", "--algorithm=plugin.py:Mine", "--trace=t")
    with talk(run) as tab:
        assert "no attribute 'first'" in until(tab, "ended")
        mine.write_text(mine.read_text().replace("view.first", "dict.fromkeys(view.calls, 1)"))
        tab.send("again")
        assert until(tab, "ended") == "The run is over."
        tab.send("leave")
        assert run.status() == 0
    assert read_trace(tmp_path / "t")[1][-1]["reason"] == "finished"
    assert read_trace(tmp_path / "t.old-1")[1][-1]["reason"] == "plugin_failed"


def test_a_title_that_is_not_valid_unicode_is_served(live):
    run = live("three_floor", "--set=project.title=caf\udce9")
    assert [status_of(run, f"{path}?{run.query}") for path in ("/", "/report")] == [200, 200]


def test_a_port_in_use_is_named(hoistway):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = hoistway(*EMPTY, "--web", "--web-port", taken.getsockname()[1], status=2)
    assert "is in use" in done.stderr
