"""Running operations: streaming, interrupting, reattaching and releasing."""

import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import grpc
import pyarrow as pa
import pytest
from pyspark.errors import PySparkException
from pyspark.sql.connect import proto

from tests.connect.server import ENDLESS_QUERY, serve

# 100 bytes a row.
WIDE_ROWS = "SELECT id, repeat('x', 88) AS text FROM range({})"


def execute_request(client, query, reattachable=True):
    request = proto.ExecutePlanRequest(session_id=client.session_id, operation_id=str(uuid.uuid4()))
    request.plan.root.sql.query = query
    request.request_options.add().reattach_options.reattachable = reattachable
    return request


def naming(request, kind, **fields):
    return kind(session_id=request.session_id, operation_id=request.operation_id, **fields)


def ids_in(responses):
    batches = [each.arrow_batch.data for each in responses if each.HasField("arrow_batch")]
    return [
        value for data in batches for value in pa.ipc.open_stream(data).read_all()[0].to_numpy()
    ]


def until_some(interrupt):
    """The operation starts on another thread, so the first attempts may find nothing."""
    deadline = time.monotonic() + 60
    while not (ids := interrupt()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return ids


def test_interrupt_stops_only_the_operations_that_it_names(server, client):
    def run_tagged():
        client.addTag("slow")
        return client.sql(ENDLESS_QUERY)

    with ThreadPoolExecutor(1) as pool, server.connect() as other:
        running = pool.submit(pool.submit(run_tagged).result().collect)
        time.sleep(0.2)
        assert client.interruptTag("other") == []
        assert other.interruptAll() == []
        assert other.range(3).count() == 3
        assert len(until_some(lambda: client.interruptTag("slow"))) == 1
        with pytest.raises(PySparkException, match="OPERATION_CANCELED"):
            running.result()
    assert client.range(3).count() == 3


def test_an_interrupted_write_commits_nothing(client):
    client.sql("CREATE TABLE interrupted (text STRING) USING iceberg")
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(client.sql, f"INSERT INTO interrupted {ENDLESS_QUERY}")
        until_some(client.interruptAll)
        with pytest.raises(PySparkException, match="OPERATION_CANCELED"):
            running.result()
    assert client.table("default.interrupted.snapshots").count() == 0


def test_a_waiting_operation_is_interrupted_without_the_running_one(client):
    stub = client.client._stub
    first, second = execute_request(client, ENDLESS_QUERY), execute_request(client, "SELECT 1")
    running = stub.ExecutePlan(first)
    next(running)
    waiting = stub.ExecutePlan(second)
    assert until_some(lambda: client.interruptOperation(second.operation_id))
    with pytest.raises(grpc.RpcError, match="OPERATION_CANCELED"):
        list(waiting)
    assert client.interruptAll() == [first.operation_id]


def test_dropping_a_call_stops_a_query_that_cannot_be_reattached(client):
    call = client.client._stub.ExecutePlan(execute_request(client, ENDLESS_QUERY, False))
    next(call)
    call.cancel()
    assert client.range(3).count() == 3


def test_a_broken_call_goes_on_where_it_stopped(client):
    stub = client.client._stub
    request = execute_request(client, WIDE_ROWS.format(300_000))
    call = stub.ExecutePlan(request)
    head = [next(call) for _ in range(4)]
    call.cancel()

    def reattach(after):
        again = naming(request, proto.ReattachExecuteRequest, last_response_id=after.response_id)
        return list(stub.ReattachExecute(again))

    tail = reattach(head[-1])
    assert ids_in(head + tail) == list(range(300_000))
    assert tail[-1].HasField("result_complete")

    until = {"response_id": head[-1].response_id}
    stub.ReleaseExecute(naming(request, proto.ReleaseExecuteRequest, release_until=until))
    with pytest.raises(grpc.RpcError, match="POSITION_NOT_AVAILABLE"):
        reattach(head[0])
    with pytest.raises(grpc.RpcError, match="OPERATION_ALREADY_EXISTS"):
        list(stub.ExecutePlan(request))
    stub.ReleaseExecute(naming(request, proto.ReleaseExecuteRequest, release_all={}))
    with pytest.raises(grpc.RpcError, match="OPERATION_NOT_FOUND"):
        reattach(head[-1])


def test_an_iterator_reads_no_further_than_its_client(client):
    rows = client.sql(WIDE_ROWS.format(10**13)).toLocalIterator()
    assert [next(rows).id for _ in range(30_000)] == list(range(30_000))
    rows.close()
    assert client.range(3).count() == 3


@pytest.mark.bounds_memory
def test_calls_in_the_middle_of_a_result_finish_in_bounded_memory(calve):
    count = 5_000_000
    with serve(calve) as server, server.connect() as client:
        plan = client.sql(WIDE_ROWS.format(count))._plan.to_proto(client.client)
        parts = client.client.to_table_as_iterator(plan, {})
        next(parts)
        assert client.range(3).count() == 3
        seen = 0
        for table in parts:
            assert table[0][0].as_py() == seen
            seen += len(table)
        assert seen == count
        assert server.peak_megabytes() < 300


def test_rows_of_a_parallel_scan_keep_their_order(client):
    properties = "TBLPROPERTIES ('write.parquet.row-group-size-bytes' = 100000)"
    client.sql(f"CREATE TABLE many USING iceberg {properties} AS SELECT id FROM range(600000)")
    ordered = client.sql("SELECT id FROM many ORDER BY id DESC").toArrow()[0]
    assert ordered.to_pylist() == list(reversed(range(600_000)))


@pytest.mark.recurses_deeply
def test_a_deep_plan_is_answered_and_a_deeper_one_refused(client):
    def nested(depth):
        # Python cannot serialize so deep a message. A `limit` of 1 wraps the bytes instead.
        def field(number, data):
            size = proto.LocalRelation(data=data).SerializeToString()[1 : -len(data)]
            return bytes([number << 3 | 2]) + size + data

        relation = proto.Relation(range={"end": 3, "step": 1}).SerializeToString()
        for _ in range(depth):
            relation = field(8, field(1, relation) + b"\x10\x01")
        head = proto.AnalyzePlanRequest(session_id=client.session_id).SerializeToString()
        return head + field(4, field(1, field(1, relation)))

    analyze = client.client._channel.unary_unary(
        "/spark.connect.SparkConnectService/AnalyzePlan",
        response_deserializer=proto.AnalyzePlanResponse.FromString,
    )
    assert analyze(nested(2000)).schema.schema.struct.fields[0].name == "id"
    with pytest.raises(grpc.RpcError, match="nests more than"):
        analyze(nested(26_000))
