"""`fixtrail serve` as a process of its own."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress

import requests

from tests.support.waiting import wait_until

_reservations = []


def free_port():
    """Reserve a port until this process ends, for a server that starts later, or more than once.

    Linux gives a bound port to nobody who asks for any free one, yet lets a server with SO_REUSEADDR listen on it.
    """
    reservation = socket.socket()
    reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    reservation.bind(("127.0.0.1", 0))
    port = reservation.getsockname()[1]
    if sys.platform == "linux":
        _reservations.append(reservation)
    else:
        reservation.close()
    return port


class ServerProcess:
    def __init__(self, environment, log, port=None):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = environment
        self.log = log
        self.process = None

    def start(self):
        command = [sys.executable, "-c", "from bot.cli.main import main; main()", "serve", "--port", str(self.port)]
        with self.log.open("a") as output:
            self.process = subprocess.Popen(
                command, env=os.environ | self.environment, stdout=output, stderr=output, process_group=0
            )
        try:
            wait_until(self.is_ready, 300, what="the server to start")
        except BaseException:
            self.kill()
            raise
        return self

    def kill(self):
        """With any git that it started, as when the machine dies."""
        if self.process.returncode is None:
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(120)
        finally:
            self.kill()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def is_ready(self):
        if self.process.poll() is not None:
            raise RuntimeError(f"the server stopped:\n{self.log.read_text()}")
        with suppress(requests.RequestException):
            return requests.get(f"{self.url}/readyz", timeout=5).ok
