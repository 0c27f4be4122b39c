"""Whether a silent program is starved."""

import signal
import sys
from unittest.mock import patch

import pytest
import trio

from controller.lab.process import running

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")]
ON_ONE_CORE = "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])"
SPIN = "print(flush=True)\nwhile True: pass"


async def until_started(log):
    while not await trio.Path(log).read_bytes():  # noqa: ASYNC110
        await trio.sleep(0.01)


async def test_a_program_that_sleeps_is_starved_only_when_it_is_stopped(tmp_path):
    async with running("echo; sleep 600", tmp_path, tmp_path / "log") as process:
        await until_started(tmp_path / "log")
        await trio.sleep(1)
        assert not await process.is_starved()
        (await process.family())[-1].send_signal(signal.SIGSTOP)
        await trio.sleep(0.5)
        assert await process.is_starved()


async def test_a_program_that_gets_no_cpu_is_starved(tmp_path):
    """The scheduler shares a core out by sessions, so its rival has to be in the same."""
    code = f"{ON_ONE_CORE}\nif os.fork(): os.nice(19)\n{SPIN}"
    async with running([sys.executable, "-c", code], tmp_path, tmp_path / "log") as process:
        await until_started(tmp_path / "log")
        meek, _ = await process.family()
        with patch.object(type(process), "family", return_value=[meek]):
            assert await process.is_starved()
