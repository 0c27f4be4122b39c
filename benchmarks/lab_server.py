"""How fast `serve` answers, and what it costs. It needs a quiet machine.

python benchmarks/lab_server.py
"""

import re
import socket
import subprocess
import sys
import time

import psutil

SECONDS = 10
READS_A_SECOND = 750  # for each of three cars
INDICATOR, SENSOR = bytes([3, 0, 0, 0]), bytes([7, 0, 0, 0])


def pairs_a_second(client):
    """With Nagle's algorithm left on, as the course's C and Rust drivers have it."""
    end, pairs = time.perf_counter() + SECONDS, 0
    while time.perf_counter() < end:
        client.send(INDICATOR)
        client.send(SENSOR)
        client.recv(4)
        pairs += 1
    return pairs / SECONDS


def share_of_a_core(server, clients):
    """The reads are evenly spread, so that each one has to wake the server."""
    reads, gap = SECONDS * READS_A_SECOND * len(clients), 1 / READS_A_SECOND / len(clients)
    began, cpu = time.perf_counter(), sum(server.cpu_times()[:2])
    for number in range(reads):
        time.sleep(max(0, began + number * gap - time.perf_counter()))
        client = clients[number % len(clients)]
        client.send(SENSOR)
        client.recv(4)
    seconds = time.perf_counter() - began
    return reads / seconds, (sum(server.cpu_times()[:2]) - cpu) / seconds


if __name__ == "__main__":
    options = ["--port=0", "--cars=3", "--rules=ttk4145", "--no-console"]
    command = [sys.executable, "-m", "controller", "serve", "lab", *options]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as server:
        ports = [int(re.findall(rb"port (\d+)", server.stderr.readline())[0]) for _ in range(3)]
        clients = [socket.create_connection(("127.0.0.1", port)) for port in ports]
        print(f"one client: {pairs_a_second(clients[0]):,.0f} write-then-read pairs a second")
        rate, share = share_of_a_core(psutil.Process(server.pid), clients)
        print(f"three cars, {rate:,.0f} reads a second in all: {share:.0%} of a core")
        server.terminate()
