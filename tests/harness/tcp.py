"""A server on loopback, for a relay or an imitation."""

import contextlib
import socket
import threading
from collections.abc import Callable, Iterator

from tests.harness.servers import HOST

# A server that stalls must show as an error in its relay's thread, and not hang the test.
REPLY_SECONDS = 120


def connect(port: int) -> socket.socket:
    link = socket.create_connection((HOST, port), REPLY_SECONDS)
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return link


@contextlib.contextmanager
def serving(talk: Callable[[socket.socket], None]) -> Iterator[int]:
    """Gives its port. Each connection has a thread, and is closed when `talk` returns."""

    def serve(link: socket.socket) -> None:
        with link, contextlib.suppress(ConnectionError, EOFError):
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            talk(link)

    def accept() -> None:
        while not has_ended.is_set():
            with contextlib.suppress(OSError):
                threading.Thread(target=serve, args=[listener.accept()[0]], daemon=True).start()

    has_ended = threading.Event()
    with socket.create_server((HOST, 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        try:
            yield listener.getsockname()[1]
        finally:
            has_ended.set()
            listener.shutdown(socket.SHUT_RDWR)
