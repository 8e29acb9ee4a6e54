"""One place through which Calve's calls to the disk, to S3 and to a catalog pass, and can fail."""

import contextlib
import re
import socket
import tempfile
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path

from tests.harness import glue_proxy
from tests.harness.calve import ROOT
from tests.harness.rest import RestCatalog
from tests.harness.s3 import Bucket
from tests.rest.gateway import Gateway, api_error
from tests.s3 import relay

SHIM = ROOT / "build" / "tests" / "libdisk_shim.so"
GLUE_READS = ("GetDatabase", "GetDatabases", "GetTable", "GetTables")
GLUE_CHANGES = ("CreateDatabase", "CreateTable", "UpdateTable", "DeleteTable")
TAKES_SPACE = {"create", "write", "sync", "mkdir", "link", "rename", "PUT"}
CHANGES = {*TAKES_SPACE, "delete", "POST", "DELETE", *GLUE_CHANGES}
CHANGES |= {"INSERT", "UPDATE", "COMMIT", "CREATE", "ALTER"}
CHANGES |= {"create_table", "alter_table_with_environment_context", "drop_table", "lock", "unlock"}
CHANGES |= {"create_database", "alter_database", "drop_database"}


class Way(StrEnum):
    BEFORE = "error before"
    AFTER = "error after"
    LOST_REPLY = "lost reply"
    SHORT = "short transfer"
    ENDS_EARLY = "file ends early"
    THROTTLED = "throttling"
    FULL = "full disk"


SHIM_VERDICTS = {
    None: b"p",
    Way.BEFORE: b"b",
    Way.AFTER: b"a",
    Way.FULL: b"f",
    Way.THROTTLED: b"i",
    Way.SHORT: b"h",
    Way.ENDS_EARLY: b"e",
}


@dataclass(frozen=True)
class Call:
    action: str
    target: str
    is_remote: bool = False
    # What a link or a rename starts from.
    source: str = ""

    @property
    def pattern(self) -> str:
        """The same from run to run: ids, times and counters are left out."""
        return f"{self.action} {re.sub(r'[-0-9a-f]{32,}|[0-9]+', '#', self.target)}"

    @property
    def is_change(self) -> bool:
        return self.action in CHANGES

    @property
    def is_inside_sqlite(self) -> bool:
        return "catalog.db" in self.target


type Operator = Callable[[Call], Way | None]


class Switchboard:
    """While no operator is on duty, calls fail. Only a killed process's last ones arrive then."""

    def __init__(self) -> None:
        # What sends a process's calls here.
        self.environment: dict[str, str] = {}
        self.settings: dict[str, str] = {}
        self._operator: Operator | None = None
        self._under_way = 0
        self._changed = threading.Condition()

    @contextlib.contextmanager
    def operated_by(self, operator: Operator) -> Iterator[None]:
        """Ends once no call can take effect any more. The operator is called from many threads."""
        self._operator = operator
        try:
            yield
        finally:
            with self._changed:
                self._operator = None
                self._changed.wait_for(lambda: self._under_way == 0)

    @contextlib.contextmanager
    def routing(self, call: Call) -> Iterator[Way | None]:
        """For a relay, which carries out the call, in the way that it is given, in the block."""
        with self._changed:
            operator = self._operator
            self._under_way += 1
        try:
            yield operator(call) if operator else Way.BEFORE
        finally:
            with self._changed:
                self._under_way -= 1
                self._changed.notify_all()

    @contextlib.contextmanager
    def watching_disk(self, folder: Path) -> Iterator[None]:
        assert SHIM.exists(), "the shim is not built: run `make targets T=disk_shim`"
        with (
            tempfile.TemporaryDirectory(dir="/tmp") as short_path,
            socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener,
        ):
            listener.bind(f"{short_path}/shim")
            listener.listen()
            self.environment |= {
                "LD_PRELOAD": str(SHIM),
                "CALVE_SHIM_SOCKET": f"{short_path}/shim",
                "CALVE_SHIM_FOLDER": str(folder),
            }
            threading.Thread(target=self._accept, args=[listener], daemon=True).start()
            try:
                yield
            finally:
                listener.shutdown(socket.SHUT_RDWR)

    @contextlib.contextmanager
    def watching_s3(self, endpoint: str) -> Iterator[None]:
        with relay.run_relay(endpoint) as running:
            running.on("", partial(self._answer_s3, running))
            self.environment |= {"AWS_ENDPOINT_URL": running.endpoint, "AWS_MAX_ATTEMPTS": "2"}
            yield

    @contextlib.contextmanager
    def watching_glue(self, moto_endpoint: str, bucket: Bucket) -> Iterator[None]:
        proxy = glue_proxy.StrictProxy(moto_endpoint, bucket.client)
        for operation in GLUE_READS + GLUE_CHANGES:
            proxy.intercept(operation, partial(self._answer_glue, operation), times=10**9)
        with proxy.serving() as endpoint:
            self.environment["AWS_ENDPOINT_URL_GLUE"] = endpoint
            yield

    @contextlib.contextmanager
    def watching_rest(self, name: str, catalog: RestCatalog) -> Iterator[None]:
        with relay.serving(Gateway(catalog)) as gateway:
            gateway.on("", partial(self._answer_rest, gateway))
            self.settings[f"spark.sql.catalog.{name}.uri"] = gateway.endpoint
            self.settings[f"spark.sql.catalog.{name}.rest.client.max-retries"] = "1"
            yield

    def _accept(self, listener: socket.socket) -> None:
        with contextlib.suppress(OSError):
            while True:
                link = listener.accept()[0]
                threading.Thread(target=self._answer_shim, args=[link], daemon=True).start()

    def _answer_shim(self, link: socket.socket) -> None:
        with link, contextlib.suppress(ConnectionError):
            while question := link.recv(1 << 14):
                action, target, source = question.decode().split("\n")
                with self.routing(Call(action, target, source=source)) as way:
                    link.send(SHIM_VERDICTS[way])

    def _answer_s3(self, running: relay.Relay, request: relay.Request) -> relay.Reply | None:
        # The relay would sign the part that a killed process has sent as if it were whole.
        if len(request.body) < int(request.headers.get("content-length", 0)):
            return None
        method, _, target = request.line.partition(" ")
        with self.routing(Call(method, target, is_remote=True)) as way:
            if way in (Way.AFTER, Way.LOST_REPLY):
                running.forward(request)
            actions: dict[Way | None, relay.Action] = {
                None: running.forward,
                Way.BEFORE: relay.error(500, "InternalError"),
                Way.AFTER: relay.error(500, "InternalError"),
                Way.LOST_REPLY: relay.lose_request,
                Way.SHORT: running.cut_reply,
                Way.THROTTLED: relay.error(503, "SlowDown"),
                Way.FULL: relay.error(507, "InsufficientStorage"),
            }
            return actions[way](request)

    def _answer_rest(self, gateway: Gateway, request: relay.Request) -> relay.Reply | None:
        with self.routing(Call(request.method, request.path, is_remote=True)) as way:
            if way in (None, Way.SHORT):
                return gateway.cut_reply(request) if way else gateway.forward(request)
            if way in (Way.AFTER, Way.LOST_REPLY):
                gateway.forward(request)
            failure = api_error(429 if way == Way.THROTTLED else 500)
            return None if way == Way.LOST_REPLY else failure

    def _answer_glue(
        self, operation: str, apply: Callable[[], glue_proxy.Reply]
    ) -> glue_proxy.Reply | None:
        with self.routing(Call(operation, "Glue", is_remote=True)) as way:
            if way is None:
                return apply()
            if way in (Way.AFTER, Way.LOST_REPLY):
                apply()
            if way == Way.THROTTLED:
                return glue_proxy.error("ThrottlingException", "Rate exceeded.")
            failure = glue_proxy.error("InternalServiceException", "As the test asked.", 500)
            return None if way == Way.LOST_REPLY else failure
