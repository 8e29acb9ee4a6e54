"""`calve ingest --ray`, on a cluster of several nodes that share S3."""

import gzip
import io
import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyiceberg.table import StaticTable

from tests.databases.reading import source
from tests.harness.calve import TIMEOUT_SECONDS
from tests.on_ray.twins import as_csv, by_id, count_tasks, make_orders, warnings_of


def data_files(s3):
    return s3.keys("spread/db/t/data/")


def wait_for(find):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return found


def test_one_file_is_split_between_nodes_and_gives_one_file_for_each_partition(twins, s3):
    orders = make_orders(8000)
    url = s3.put("in/orders.csv", as_csv(orders, "\r\n") + b",,,\r\n")
    flags = ["--partition-by", "region", "--where", "id % 10 > 0", "--map", "note:remark"]
    alone, spread = twins.run("ingest", url, "db.t", *flags)

    assert count_tasks(spread) >= 6 and "on 2 nodes" in spread.stderr
    assert warnings_of(spread) == warnings_of(alone) != []
    assert len(twins.same_rows("SELECT * FROM db.t")) == 7200
    assert len(data_files(s3)) == 3
    twins.spread.run("verify", "db.t")
    [metadata] = [key for key in s3.keys("spread/db/t/metadata/") if key.endswith(".json")]
    table = StaticTable.from_metadata(s3.url(metadata), s3.properties)
    assert len(table.snapshots()) == 1
    read = table.scan("region = 'east' AND id >= 4000", ("id", "remark")).to_arrow().to_pylist()
    assert by_id(read) == [
        {"id": order["id"], "remark": order["note"]}
        for order in orders[4000:]
        if order["region"] == "east" and order["id"] % 10 > 0
    ]


def test_a_quoted_field_that_looks_like_rows_for_longer_than_a_task_is_not_split(twins, s3):
    orders = make_orders(3000)
    orders[1500]["note"] = "".join(f"{n},west,2024-01-01,not a row\n" for n in range(5000))
    url = s3.put("in/orders.csv", as_csv(orders))
    result = twins.spread.run("ingest", *twins.flags(), url, "db.t")
    assert count_tasks(result) >= 4
    assert by_id(twins.spread.sql("SELECT * FROM db.t")) == orders


@pytest.mark.parametrize("bad_row", [b"x,east,2024-03-01,a\n", b'1,east,2024-03-01,"open\n'])
def test_the_first_bad_row_is_named_by_its_line_and_nothing_is_committed(twins, s3, bad_row):
    plain = b"1,east,2024-03-01,a\n" * 3000
    text = as_csv(make_orders(4000), "\r\n") + bad_row + plain + b"y,east,2024-03-01,b\n"
    schema = "id INT, region STRING, day DATE, note STRING"
    arguments = [s3.put("in/orders.csv", text), "db.t", "--schema", schema]
    expected = twins.alone.fails("ingest", *arguments)
    assert re.search(r"orders.csv, line \d{4}", expected)
    printed = twins.spread.fails("ingest", *twins.flags(), *arguments)
    assert re.sub(r"Ray ran .*\n", "", printed) == expected
    assert s3.keys("spread/db/t/metadata/") == []


def test_a_type_that_the_sample_got_wrong_is_widened_for_all_tasks(twins, s3):
    text = "id,at\n" + "".join(f"{n},02.01.24\n" for n in range(400_000)) + "0.5,03.01.24\n"
    arguments = [s3.put("in/late.csv", text), "db.t", "--option", "dateFormat=dd.MM.yy"]
    twins.alone.run("ingest", *arguments)
    twins.spread.run("ingest", *twins.flags(2_000_000), *arguments)
    query = "SELECT count(*) n, sum(id) total, typeof(min(id)) kind, max(at) last FROM db.t"
    [row] = twins.same_rows(query)
    assert (row["n"], row["last"]) == (400_001, "2024-01-03") and "decimal" in row["kind"]


def test_compressed_files_keep_their_rejects_and_a_bookmark_loads_each_once(twins, s3):
    def arrive(number):
        text = as_csv(make_orders(2000, 2000 * number)) + f"bad{number},east,,\n".encode()
        s3.put(f"in/{number}.csv.gz", gzip.compress(text))

    schema = "id INT, region STRING, day DATE, note STRING"
    load = ["ingest", s3.url("in/"), "db.t", "--schema", schema, "--bookmark", "orders"]
    for number in range(3):
        arrive(number)
    _, spread = twins.run(*load, "--rejects", "SIDE.csv")
    assert count_tasks(spread) >= 2
    rejected = Path("spread.csv").read_text()
    assert rejected == Path("alone.csv").read_text() and rejected.count("\n") == 4

    arrive(3)
    twins.run(*load, "--rejects", "SIDE-later.csv")
    assert "Nothing is new" in twins.spread.run(*load, *twins.flags()).stderr
    assert [row["id"] for row in by_id(twins.same_rows("SELECT id FROM db.t"))] == [*range(8000)]


def test_json_and_parquet_files_are_shared_out(twins, s3):
    for number in range(3):
        rows = [order | {"tags": [order["id"], 1]} for order in make_orders(1500, 1500 * number)]
        s3.put(f"json/{number}.json", "\n".join(map(json.dumps, rows)))
        pq.write_table(pa.Table.from_pylist(rows), stored := io.BytesIO())
        s3.put(f"parquet/{number}.parquet", stored.getvalue())
    for kind in ("json", "parquet"):
        _, spread = twins.run("ingest", s3.url(kind), f"db.{kind}")
        assert count_tasks(spread) >= 3
        assert len(twins.same_rows(f"SELECT * FROM db.{kind}")) == 4500


@pytest.mark.parametrize("vendor", ["mysql", "postgres"])
def test_a_database_is_read_in_ranges_and_no_log_has_a_secret(twins, cluster, s3, vendor, request):
    database = request.getfixturevalue(vendor)
    values = ", ".join(f"({n}, {n}.25, '2024-01-02 03:04:05')" for n in range(1000))
    database.sql("CREATE TABLE t (id INT PRIMARY KEY, price DECIMAL(9, 2), at TIMESTAMP)")
    database.sql(f"INSERT INTO t VALUES {values}")
    flags = ["--option", "numPartitions=8", "--where", "id >= 10"]
    _, spread = twins.run("ingest", source(database, "t"), "db.t", *flags)
    assert count_tasks(spread) >= 4
    assert len(twins.same_rows("SELECT * FROM db.t")) == 990

    logs = [path for path in Path(cluster.folder).rglob("*") if path.is_file()]
    printed = b"".join(path.read_bytes() for path in logs) + spread.stderr.encode()
    assert len(logs) > 5
    for secret in (database.password, s3.environment["AWS_SECRET_ACCESS_KEY"]):
        assert secret.encode() not in printed


def hold_a_finished_task(node):
    """Stops Ray's worker, so that a task writes all its files and nobody takes its result."""

    def find_started():
        for engine in node.engines():
            process = Path(f"/proc/{engine}")
            try:
                if len([*(process / "task").iterdir()]) < 3:
                    continue
                worker = int(re.search(r"PPid:\s+(\d+)", (process / "status").read_text())[1])
            except (FileNotFoundError, ProcessLookupError):
                continue
            os.kill(worker, signal.SIGSTOP)
            wait_for(lambda process=process: not (process / "fd" / "1").exists())
            time.sleep(0.2)
            if engine in node.engines():
                return engine
            os.kill(worker, signal.SIGCONT)
        return None

    return wait_for(find_started)


def test_a_node_that_dies_after_a_task_has_written_its_files_doubles_no_row(twins, cluster, s3):
    orders = make_orders(24_000)
    arguments = [s3.put("in/orders.csv", as_csv(orders)), "db.t", "--bookmark", "orders"]
    victim = cluster.add_node()
    command = twins.spread.command_line("ingest", *twins.flags(), *arguments)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as load:
        try:
            wait_for(lambda: data_files(s3))
            hold_a_finished_task(victim)
        finally:
            victim.kill()
        _, printed = load.communicate(timeout=TIMEOUT_SECONDS)
    assert load.returncode == 0, printed

    twins.alone.run("ingest", *arguments)
    assert by_id(twins.same_rows("SELECT * FROM db.t")) == orders
    assert len(twins.spread.sql("SELECT * FROM db.t.snapshots")) == 1
    # The lost attempt's file is still there, and is no part of the table.
    assert len(data_files(s3)) > len(twins.spread.sql("SELECT file_path FROM db.t.files"))
    assert "Nothing is new" in twins.spread.run("ingest", *arguments).stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_driver_that_is_stopped_commits_nothing_and_leaves_no_task(twins, cluster, s3, number):
    arguments = [s3.put("in/orders.csv", as_csv(make_orders(24_000))), "db.t", "--bookmark", "b"]
    command = twins.spread.command_line("ingest", *twins.flags(4000), *arguments)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as load:
        wait_for(lambda: len(data_files(s3)) > 2)
        load.send_signal(number)
        _, printed = load.communicate(timeout=TIMEOUT_SECONDS)
    assert ("OPERATION_CANCELED" in printed) == (number == signal.SIGINT)
    wait_for(lambda: not any(node.engines() for node in cluster.nodes))
    assert s3.keys("spread/db/t/metadata/") == []
    assert "24,000 rows" in twins.spread.run("ingest", *arguments).stderr
