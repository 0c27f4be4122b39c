"""A small process that runs one command, and stays the ancestor of all that the command starts.

`process.py` runs this file as a script, so it imports only the standard library. It prints the
command's exit status, passes its output on as stderr, and ends when no descendant is left.
"""

import json
import os
import subprocess
import sys
import threading

PR_SET_CHILD_SUBREAPER = 36


def main(folder: str, command: str | list[str]) -> None:
    if sys.platform == "linux":  # a daemon then becomes our child, and not that of init
        import ctypes

        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    shell = isinstance(command, str)
    child = subprocess.Popen(command, shell=shell, cwd=folder, stdin=subprocess.DEVNULL, stdout=2)
    threading.Thread(target=_end_with_hoistway, args=[child], daemon=True).start()
    if sys.platform == "win32":
        print(child.wait(), flush=True)
        return
    while True:
        try:
            pid, status = os.wait()
        except ChildProcessError:
            return
        if pid == child.pid:
            print(os.waitstatus_to_exitcode(status), flush=True)


def _end_with_hoistway(child: "subprocess.Popen[bytes]") -> None:
    """Stdin ends when hoistway does, even if it was killed and could end nothing itself."""
    os.read(0, 1)
    if sys.platform == "win32":
        child.kill()
    else:
        os.killpg(0, 9)


if __name__ == "__main__":
    main(*json.loads(sys.argv[1]))
