"""The worker's end of its socket."""

import os
import socket
import threading
from typing import Any

from clcheck.engine.worker.protocol import frame, take_messages

_WORKER = os.getpid()


def end_if_forked() -> None:
    """A child that a case or a driver forked must not go on as a second worker."""
    if os.getpid() != _WORKER:
        os._exit(0)


class Channel:
    """Any thread may send, as a driver's callbacks do."""

    def __init__(self, descriptor: int) -> None:
        self._socket = socket.socket(fileno=descriptor)
        self._received = bytearray()
        self._sending = threading.Lock()

    def send(self, message: object) -> None:
        """Blocks while the main process is not reading."""
        if os.getpid() == _WORKER:
            self._send(frame(message))

    def receive(self) -> Any:
        """Wait for the next message."""
        while True:
            for message in take_messages(self._received):
                return message
            if not (data := self._socket.recv(1 << 16)):
                raise EOFError("the main process is gone")
            self._received += data

    def _send(self, data: bytes) -> None:
        with self._sending:
            self._socket.sendall(data)
