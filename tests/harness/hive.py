"""A real Hive metastore on loopback, from PySpark's jars, with its tables in memory.

The numbers are the field ids of hive_metastore.thrift.
"""

import contextlib
import signal
import socket
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pyspark

from tests.harness import tcp, thrift
from tests.harness.jars import JAVA_HOME
from tests.harness.servers import HOST, START_SECONDS, free_port, running
from tests.harness.thrift import Map, Message, Struct, list_of

# The field in which each method's result has a MetaException.
META_EXCEPTIONS = {
    "alter_database": 1,
    "alter_table_with_environment_context": 2,
    "create_database": 3,
    "create_table": 3,
    "drop_database": 3,
    "drop_table": 2,
    "get_all_databases": 1,
    "get_all_tables": 1,
    "get_database": 2,
    "get_table_objects_by_name_req": 1,
    "get_table_req": 1,
}

type Forward = Callable[[Message], Message]
# Gives the reply, or None to close the connection.
type Interceptor = Callable[[Message, Forward], Message | None]


def failure(request: Message, text: str = "As the test asked.") -> Message:
    """What the metastore replies when its own database fails."""
    if field := META_EXCEPTIONS.get(request.method):
        return request.reply({field: Struct({1: text})})
    return request.reply({1: f"Internal error processing {request.method}", 2: 6}, thrift.EXCEPTION)


def hive_settings(name: str, *ports: int) -> dict[str, str]:
    prefix = f"spark.sql.catalog.{name}"
    plugin = "SparkSessionCatalog" if name == "spark_catalog" else "SparkCatalog"
    return {
        prefix: f"org.apache.iceberg.spark.{plugin}",
        f"{prefix}.type": "hive",
        f"{prefix}.uri": ",".join(f"thrift://{HOST}:{port}" for port in ports),
        f"{prefix}.cache-enabled": "false",
    }


@dataclass(frozen=True)
class Metastore:
    port: int

    def call(self, method: str, *arguments: Any) -> Any:
        with self._connection() as forward:
            reply = forward(Message(method, Struct(dict(enumerate(arguments, 1)))))
        assert reply.kind == thrift.REPLY and reply.body.keys() <= {0}, reply
        return reply.body.get(0)

    def table(self, name: str) -> Any:
        return self.call("get_table", *name.split("."))

    def parameters(self, name: str) -> Any:
        return self.table(name)[9]

    def alter(self, table: Struct) -> None:
        self.call("alter_table", table[2], table[1], table)

    def create_plain_table(self, name: str, kind: str = "MANAGED_TABLE") -> None:
        database, table = name.split(".")
        columns = list_of(thrift.STRUCT, Struct({1: "id", 2: "int"}))
        storage = Struct({1: columns, 7: Struct({3: Map()})})
        self.call("create_table", Struct({1: table, 2: database, 7: storage, 9: Map(), 12: kind}))

    def lock(self, name: str) -> int:
        """As Java's writers take it."""
        database, table = name.split(".")
        components = list_of(thrift.STRUCT, Struct({1: 3, 2: 2, 3: database, 4: table}))
        return int(self.call("lock", Struct({1: components, 3: "rival", 4: "elsewhere"}))[1])

    def locks(self) -> list[int]:
        """Held or awaited."""
        return [lock[1] for lock in self.call("show_locks", Struct({}))[1]]

    def unlock(self, *locks: int) -> None:
        for lock in locks:
            self.call("unlock", Struct({1: lock}, {1: thrift.I64}))

    def reset(self) -> None:
        self.unlock(*self.locks())
        for database in self.call("get_all_databases"):
            for table in self.call("get_all_tables", database):
                self.call("drop_table", database, table, False)
            if database != "default":
                self.call("drop_database", database, False, False)

    def relayed(self, interceptor: Interceptor) -> contextlib.AbstractContextManager[int]:
        """Gives the port of a relay."""
        return tcp.serving(partial(self._relay, interceptor))

    def _relay(self, interceptor: Interceptor, client: socket.socket) -> None:
        with self._connection() as forward, client.makefile("rb") as requests:
            while reply := interceptor(thrift.read_message(requests), forward):
                client.sendall(bytes(reply))

    @contextlib.contextmanager
    def _connection(self) -> Iterator[Forward]:
        with tcp.connect(self.port) as link, link.makefile("rb") as replies:

            def forward(request: Message) -> Message:
                link.sendall(bytes(request))
                return thrift.read_message(replies)

            yield forward


@contextlib.contextmanager
def run_metastore(folder: Path) -> Iterator[Metastore]:
    metastore = Metastore(free_port())
    settings = {
        "datanucleus.connectionPoolingType": "HikariCP",
        "datanucleus.schema.autoCreateAll": "true",
        "derby.stream.error.file": f"{folder}/derby.log",
        # Iceberg's documentation asks for this, or else no column could be dropped.
        "hive.metastore.disallow.incompatible.col.type.changes": "false",
        "hive.metastore.schema.verification": "false",
        "hive.metastore.warehouse.dir": f"file:{folder}/warehouse",
        "java.io.tmpdir": folder,
        "javax.jdo.option.ConnectionURL": "jdbc:derby:memory:metastore;create=true",
    }
    command = [
        *(f"{JAVA_HOME}/bin/java", "-Xmx768m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"),
        *(f"-D{key}={value}" for key, value in settings.items()),
        *("-cp", f"{Path(pyspark.__file__).parent}/jars/*"),
        *(str(Path(__file__).with_name("Metastore.java")), HOST, str(metastore.port)),
    ]
    with running(command, folder, signal.SIGKILL) as process:
        deadline = time.monotonic() + START_SECONDS
        while not _is_listening(metastore.port):
            is_starting = process.poll() is None and time.monotonic() < deadline
            assert is_starting, f"it did not start:\n{(folder / 'server.log').read_text()}"
            time.sleep(0.1)
        yield metastore


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
