"""A proxy on loopback that holds back each HTTP request, as a distant server's latency would.

Bodies move within the kernel, so it takes little of the cores that it shares with the engine.
"""

import contextlib
import fcntl
import os
import re
import socket
import socketserver
import sys
import threading
import time
from collections.abc import Iterator

from tests.harness.servers import HOST

PIPE_BYTES = 1 << 20


class _Relay:
    """One direction of a connection."""

    def __init__(self, source: socket.socket, sink: socket.socket) -> None:
        self._source, self._sink = source, sink
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._pipe = os.pipe()
        fcntl.fcntl(self._pipe[1], fcntl.F_SETPIPE_SZ, PIPE_BYTES)

    @contextlib.contextmanager
    def until_closed(self) -> Iterator[None]:
        with contextlib.suppress(EOFError, OSError):
            yield
        with contextlib.suppress(OSError):
            self._sink.shutdown(socket.SHUT_WR)
        for end in self._pipe:
            os.close(end)

    def take_through(self, ending: bytes) -> bytes:
        taken = b""
        while not taken.endswith(ending):
            if not (waiting := self._source.recv(8192, socket.MSG_PEEK)):
                raise EOFError
            before, found, _ = (taken + waiting).partition(ending)
            taken += self._source.recv(len(before) + len(found) - len(taken))
        return taken

    def pass_bytes(self, count: int) -> None:
        while count > 0:
            held = os.splice(self._source.fileno(), self._pipe[1], min(count, PIPE_BYTES))
            if held == 0:
                raise EOFError
            count -= held
            while held > 0:
                held -= os.splice(self._pipe[0], self._sink.fileno(), held)

    def pass_line(self) -> bytes:
        line = self.take_through(b"\r\n")
        self._sink.sendall(line)
        return line

    def pass_requests(self, delay_seconds: float) -> None:
        with self.until_closed():
            while head := self.take_through(b"\r\n\r\n"):
                time.sleep(delay_seconds)
                self._sink.sendall(head)
                self._pass_body(head.lower())

    def _pass_body(self, head: bytes) -> None:
        if b"\r\ntransfer-encoding: chunked" in head:
            while size := int(self.pass_line().partition(b";")[0], 16):
                self.pass_bytes(size + len(b"\r\n"))
            while self.pass_line() != b"\r\n":
                pass
        elif length := re.search(rb"\r\ncontent-length: *(\d+)", head):
            self.pass_bytes(int(length[1]))

    def pass_all(self) -> None:
        with self.until_closed():
            self.pass_bytes(sys.maxsize)


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 256


@contextlib.contextmanager
def delaying(port: int, delay_seconds: float) -> Iterator[str]:
    """Yields an endpoint that leads to that port of this machine."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            with socket.create_connection((HOST, port)) as upstream:
                replies = threading.Thread(target=_Relay(upstream, self.request).pass_all)
                replies.daemon = True
                replies.start()
                _Relay(self.request, upstream).pass_requests(delay_seconds)
                replies.join()

    with _Server((HOST, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://{HOST}:{server.server_address[1]}"
        finally:
            server.shutdown()
