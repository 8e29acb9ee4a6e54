"""`calve serve` with 32 busy clients, some of which fail, interrupt themselves or vanish."""

import itertools
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import pyarrow as pa
import pytest
from pyspark.errors import PySparkException
from pyspark.sql.connect import proto

from tests.connect.server import ENDLESS_QUERY, serve
from tests.reliability.scale import IS_FULL

CLIENTS = 32
ROUNDS = 12 if IS_FULL else 1
MISTAKES = {
    "SELECT * FROM missing": "TABLE_OR_VIEW_NOT_FOUND",
    "SELEC 1": "PARSE_SYNTAX_ERROR",
    "INSERT INTO t SELECT -1, 1 DIV (id - 5000) FROM range(9000)": "DIVIDE_BY_ZERO",
}


def fail(server, client, number):
    statement, error = list(MISTAKES.items())[number % len(MISTAKES)]
    with pytest.raises(PySparkException, match=error):
        client.sql(statement).collect()


def interrupt(server, client, number):
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(client.sql(ENDLESS_QUERY).collect)
        while not client.interruptAll():
            time.sleep(0.01)
        with pytest.raises(PySparkException, match="OPERATION_CANCELED"):
            running.result()


def hang_up(server, request):
    """Closes its own connection after the first response, and says no goodbye."""
    address = server.url.removeprefix("sc://")
    with grpc.insecure_channel(address, [("grpc.use_local_subchannel_pool", 1)]) as channel:
        next(proto.base_pb2_grpc.SparkConnectServiceStub(channel).ExecutePlan(request))


def vanish_while_reading(server, client, number):
    request = proto.ExecutePlanRequest(session_id=str(uuid.uuid4()))
    request.plan.root.sql.query = "SELECT id, repeat('x', 100) FROM range(100000000000)"
    request.request_options.add().reattach_options.reattachable = number % 8 < 4
    hang_up(server, request)


def vanish_while_computing(server, client, number):
    request = proto.ExecutePlanRequest(session_id=str(uuid.uuid4()))
    request.plan.root.sql.query = ENDLESS_QUERY
    hang_up(server, request)


TROUBLES = [fail, interrupt, vanish_while_reading, vanish_while_computing]


def cpu_ticks(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return int(fields[11]) + int(fields[12])


def wait_until_idle(process):
    for _ in range(200):
        before = cpu_ticks(process)
        time.sleep(0.3)
        if cpu_ticks(process) <= before + 1:
            return
    pytest.fail("work goes on for clients that have gone")


def test_queries_that_wait_for_vanished_clients_take_no_cpu(calve):
    """They are kept for five minutes, in case the client comes back."""
    with serve(calve) as server:
        for _ in range(40):
            vanish_while_reading(server, None, 0)
        wait_until_idle(server.process)


def test_server_outlives_its_clients_errors_and_disconnects(calve):
    calve.sql("CREATE TABLE t (client INT, round BIGINT) USING iceberg")
    together = threading.Barrier(CLIENTS, timeout=300)

    def work(server, number):
        with server.connect() as client:
            client.sql(f"CREATE TEMP VIEW own AS SELECT id + {number} AS id FROM range(1000)")
            together.wait()
            for round_number in range(ROUNDS):
                client.sql(f"INSERT INTO t VALUES ({number}, {round_number})")
                TROUBLES[(number + round_number) % len(TROUBLES)](server, client, number)
                assert client.table("own").toArrow()["id"] == pa.chunked_array(
                    [range(number, number + 1000)]
                )

    with serve(calve) as server:
        with ThreadPoolExecutor(CLIENTS) as pool:
            list(pool.map(work, itertools.repeat(server), range(CLIENTS)))
        wait_until_idle(server.process)
        with server.connect() as client:
            rows = sorted(tuple(row) for row in client.table("t").collect())
        assert rows == list(itertools.product(range(CLIENTS), range(ROUNDS)))
        print(f"\n{len(rows)} appends and troubles; peak {server.peak_megabytes()} MB")
    calve.run("verify", "t")
