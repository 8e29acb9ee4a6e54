"""A server on loopback, for a relay or an imitation."""

import contextlib
import socket
import threading
from collections.abc import Callable, Iterator

from tests.harness.servers import HOST


def connect(port: int) -> socket.socket:
    link = socket.create_connection((HOST, port))
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return link


@contextlib.contextmanager
def serving(talk: Callable[[socket.socket], None]) -> Iterator[int]:
    """Gives its port. Each connection has a thread, and is closed when `talk` returns."""

    def serve(link: socket.socket) -> None:
        with link, contextlib.suppress(OSError, EOFError):
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            talk(link)

    def accept() -> None:
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=serve, args=[listener.accept()[0]], daemon=True).start()

    with socket.create_server((HOST, 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        try:
            yield listener.getsockname()[1]
        finally:
            listener.shutdown(socket.SHUT_RDWR)
