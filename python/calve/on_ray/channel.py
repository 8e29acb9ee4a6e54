"""The socket between the engine and the bridge. See src/session/tasks/bridge.h."""

import contextlib
import os
import queue
import socket
import struct
import threading

SIZE = struct.Struct("<Q")

Field = bytes | str | int


class Channel:
    """Takes over standard input, so that no process of Ray's inherits it."""

    def __init__(self) -> None:
        self._socket = socket.socket(fileno=os.dup(0))
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        self._input = self._socket.makefile("rb")
        self._outbox: queue.Queue[bytes] = queue.Queue()
        threading.Thread(target=self._send_all, daemon=True).start()

    def send(self, *fields: Field) -> None:
        """Never waits, since Ray's own threads call it while the engine may be busy."""
        parts = [SIZE.pack(len(fields))]
        for field in fields:
            data = field if isinstance(field, bytes) else str(field).encode(errors="replace")
            parts += [SIZE.pack(len(data)), data]
        self._outbox.put(b"".join(parts))

    def flush(self) -> None:
        self._outbox.join()

    def receive(self) -> list[bytes] | None:
        """None once the engine has gone."""
        try:
            return [self._read(self._read_size()) for _ in range(self._read_size())]
        except (EOFError, ConnectionError):
            return None

    def _read_size(self) -> int:
        return int(SIZE.unpack(self._read(SIZE.size))[0])

    def _read(self, size: int) -> bytes:
        data = self._input.read(size)
        if len(data) < size:
            raise EOFError
        return data

    def _send_all(self) -> None:
        while True:
            message = self._outbox.get()
            with contextlib.suppress(ConnectionError):
                self._socket.sendall(message)
            self._outbox.task_done()
