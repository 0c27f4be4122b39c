"""The first process of a host: it sets up new namespaces, and keeps them for as long as it lives.

`hosts.py` runs this file as a script, so it imports only the standard library. Its stdin is a
socket. On that it sends the folders that it could not make private, with its network card and its
listening sockets, and it ends when the other side is closed. Linux then kills the whole host.
"""

import json
import os
import signal
import socket
import struct
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

SUBNET, MOST_HOSTS = "10.100.23", 16  # the subnet of the course's lab
SCRATCH = Path("/dev/shm")  # in memory, and new in each host
STORE = SCRATCH / "store"
TUNSETIFF, IFF_TAP_NO_PI = 0x400454CA, 0x1002


def main(number: int, ports: list[int], folders: list[str]) -> None:
    _run("mount", "-n", "-t", "tmpfs", "-o", "size=512m", "tmpfs", str(SCRATCH))
    STORE.mkdir()
    card = _connect(number)
    listeners = [socket.create_server(("127.0.0.1", port)) for port in ports]
    shared = _make_private(list(map(Path, folders)))
    with suppress(OSError):  # programs take their process id for a name, so the hosts' must differ
        Path("/proc/sys/kernel/ns_last_pid").write_text(str(1000 * number))
    if sys.platform == "linux":
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # orphans leave no zombies
        channel = socket.socket(fileno=0)
        socket.send_fds(
            channel, [json.dumps(shared).encode()], [card, *(s.fileno() for s in listeners)]
        )
        channel.recv(1)


def _connect(number: int) -> int:
    """Gives the host a name, an address and a network card. Returns the card's other end."""
    assert sys.platform == "linux"
    import fcntl

    card = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(card, TUNSETIFF, struct.pack("16sH22x", b"eth0", IFF_TAP_NO_PI))
    commands = [
        "link set lo up",
        f"address add {SUBNET}.{10 + number}/24 broadcast + dev eth0",
        "link set eth0 up",
        "route add default dev eth0",  # for 255.255.255.255; the switch leads nowhere else
    ]
    _run("ip", "-batch", "-", text="\n".join(commands))
    socket.sethostname(f"car-{number}")
    names = "".join(f"{SUBNET}.{10 + n} car-{n}\n" for n in range(1, MOST_HOSTS + 1))
    (SCRATCH / "hosts").write_text(f"127.0.0.1 localhost\n{names}")
    _run("mount", "-n", "--bind", str(SCRATCH / "hosts"), "/etc/hosts")
    return card


def _make_private(folders: list[Path]) -> list[str]:
    """Lays an overlay on each folder, to take all that is written. Returns those left without."""
    covered: list[Path] = []
    for index, folder in enumerate(sorted(folders)):  # so each comes before those that it holds
        if folder.parent != folder and not any(map(folder.is_relative_to, covered)):
            (upper := SCRATCH / f".upper-{index}").mkdir()
            (work := SCRATCH / f".work-{index}").mkdir()
            options = f"userxattr,lowerdir=.,upperdir={upper},workdir={work}"
            with suppress(OSError):  # as when another file system is mounted in it
                _run("mount", "-n", "-t", "overlay", "-o", options, "overlay", ".", folder=folder)
                covered.append(folder)
    return [str(each) for each in folders if not any(map(each.is_relative_to, covered))]


def _run(*command: str, text: str = "", folder: Path | None = None) -> None:
    done = subprocess.run(command, input=text, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise OSError(done.stderr.partition("\n")[0])


if __name__ == "__main__":
    try:
        main(*json.loads(sys.argv[1]))
    except OSError as error:
        sys.exit(str(error))
