import signal
import subprocess
import sys

import pytest

from controller.cli import main


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """To start the real program takes a second, so a test that does it is slow."""
    for item in items:
        if {"hoistway", "terminal"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture
def hoistway(tmp_path):
    """Runs the real program in an empty folder. Its status must be the one given, if any."""

    def run(*arguments, stdin="", status=0, **options):
        done = subprocess.run(
            [sys.executable, "-m", "controller", *map(str, arguments)],
            input=stdin,
            text=True,
            capture_output=True,
            cwd=tmp_path,
            timeout=options.pop("timeout", 300),
            **options,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert status in (None, done.returncode), done.stderr or done.stdout[-2000:]
        return done

    return run


@pytest.fixture
def in_process(tmp_path, monkeypatch, capsys):
    """Like `hoistway`, but much quicker, and it sees patches. Gives `out` and `err`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "stdin", None)
    numbers = [getattr(signal, name, None) for name in ("SIGINT", "SIGTERM", "SIGHUP")]
    handlers = {number: signal.getsignal(number) for number in filter(None, numbers)}

    def run(*arguments, status=0):
        try:
            returned = main._run(list(map(str, arguments)))
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
        printed = capsys.readouterr()
        assert returned == status, printed.err or printed.out[-2000:]
        return printed

    return run
