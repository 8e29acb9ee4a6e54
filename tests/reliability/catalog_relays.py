"""Relays that bring the calls to a Hive metastore, or to a JDBC catalog, to the switchboard.

These servers do not throttle, so that fault is a connection that closes before its call. A database
reports no error after a statement took effect, so there that fault is a lost reply.
"""

import contextlib
import re
import select
import socket
import struct
from functools import partial

from tests.harness import hive, tcp
from tests.harness.databases import Database
from tests.harness.thrift import Message
from tests.reliability.switchboard import Call, Switchboard, Way

MYSQL_QUERY, MYSQL_PREPARE, MYSQL_EXECUTE = b"\x03", b"\x16", b"\x17"
# Those that set a new connection up are left out, as they do not come in every run.
CATALOG_STATEMENT = re.compile(
    rb"(SELECT|INSERT|UPDATE|DELETE|CREATE|ALTER) [^\0]*?(iceberg_\w+)|(START|COMMIT)\b"
)


def is_relayed(call: Call) -> bool:
    return call.target.startswith(("Hive", "JDBC "))


def watching_metastore(
    switchboard: Switchboard, metastore: hive.Metastore
) -> contextlib.AbstractContextManager[int]:
    def intercept(request: Message, forward: hive.Forward) -> Message | None:
        if request.method == "set_ugi":
            return forward(request)
        with switchboard.routing(Call(request.method, "Hive", is_remote=True)) as way:
            if way is None:
                return forward(request)
            if way in (Way.AFTER, Way.LOST_REPLY):
                forward(request)
            return hive.failure(request) if way in (Way.BEFORE, Way.AFTER) else None

    return metastore.relayed(intercept)


def watching_database(
    switchboard: Switchboard, database: Database
) -> contextlib.AbstractContextManager[int]:
    """Its clients must not use TLS."""
    return tcp.serving(partial(_relay_statements, switchboard, database))


def _relay_statements(switchboard: Switchboard, database: Database, client: socket.socket) -> None:
    """Both clients send a short statement in one piece, and wait for its reply."""
    prepared = b""
    with tcp.connect(database.port) as server:
        while True:
            source = select.select([client, server], [], [])[0][0]
            if not (piece := source.recv(1 << 16)):
                return
            text = piece if source is client else b""
            if text and database.scheme == "mysql":
                command = _last_packet(piece)[4:5]
                prepared = piece if command == MYSQL_PREPARE else prepared
                text = {MYSQL_QUERY: piece, MYSQL_EXECUTE: prepared}.get(command, b"")
            if not (found := CATALOG_STATEMENT.search(text)):
                (server if source is client else client).sendall(piece)
                continue
            action, table = found[1] or found[3], found[2] or b"transaction"
            call = Call(action.decode(), f"JDBC {table.decode()}", is_remote=True)
            with switchboard.routing(call) as way:
                if way == Way.BEFORE:
                    client.sendall(_refusal(database.scheme))
                    continue
                if way != Way.THROTTLED:
                    server.sendall(piece)
                    select.select([server], [], [])
                if way:
                    return


def _last_packet(piece: bytes) -> bytes:
    """MySQL's client closes a statement without waiting for a reply."""
    while (end := 4 + int.from_bytes(piece[:3], "little")) < len(piece):
        piece = piece[end:]
    return piece


def _refusal(scheme: str) -> bytes:
    if scheme == "mysql":
        error = b"\xff" + struct.pack("<H", 1030) + b"#HY000As the test asked."
        return struct.pack("<I", len(error) | 1 << 24) + error
    error = b"SERROR\0VERROR\0C58030\0MAs the test asked.\0\0"
    return b"E" + struct.pack(">I", len(error) + 4) + error + b"Z\0\0\0\5I"
