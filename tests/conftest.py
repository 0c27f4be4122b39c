import subprocess
import sys

import pytest


@pytest.fixture
def hoistway(tmp_path):
    """Runs the real program in an empty folder. Its status must be the one expected."""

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
        assert done.returncode == status, done.stderr or done.stdout[-2000:]
        return done

    return run
