"""Queries larger than the memory limit spill, and leave nothing behind."""

import json

import pytest

COUNT = 600_000
TEXT = "concat(id, repeat('-', 210))"
# About 130 MB, which is twice the limit.
ROWS = f"(SELECT id, {TEXT} AS text FROM range({COUNT}))"
QUERIES = {
    "aggregation": f"SELECT count(DISTINCT text) AS n FROM {ROWS}",
    "join": f"""SELECT count_if(a.text = b.text) AS n
                FROM {ROWS} a JOIN {ROWS} b ON a.text = b.text AND a.id <= b.id""",
    "sort": f"""CREATE TABLE db.t AS SELECT * FROM {ROWS} ORDER BY text DESC;
                SELECT count(*) AS n FROM db.t""",
    "merge": f"""CREATE TABLE db.t AS SELECT id, 'old' AS text FROM range(400000);
                 MERGE INTO db.t t USING {ROWS} s ON t.id = s.id
                 WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
                 SELECT count(DISTINCT id) AS n FROM db.t
                 HAVING n = count(*) AND every(text = {TEXT})""",
}


@pytest.fixture
def run_within(calve, tmp_path, monkeypatch):
    """Returns a command's output, and whether it spilled."""
    spill = tmp_path / "spill"
    spill.mkdir()
    monkeypatch.setenv("TMPDIR", str(spill))

    def run(limit, command, *arguments):
        untouched = spill.stat().st_mtime_ns
        output = calve.run(command, f"--memory-limit={limit}", "--threads=2", *arguments).stdout
        assert list(spill.iterdir()) == []
        return output, spill.stat().st_mtime_ns > untouched

    return run


@pytest.mark.parametrize("kind", QUERIES)
def test_a_query_spills_past_the_limit(run_within, kind):
    output, has_spilled = run_within("64MB", "sql", "--format=json", "-e", QUERIES[kind])
    assert json.loads(output) == {"n": COUNT}
    assert has_spilled


@pytest.mark.parametrize(
    ("branches", "width", "limit"),
    [
        ([10, 200_000], 400, "64MB"),
        ([5000] * 40, 400, "64MB"),
        ([100_000], 1000, "64MB"),
        ([10, 100_000, 100_000], 10, "2GB"),
    ],
    ids=["a short branch first", "many branches", "wide rows", "in memory"],
)
def test_a_sort_keeps_each_row_in_order(run_within, branches, width, limit):
    rows = " UNION ALL ".join(f"SELECT id * 7919 % 10007 AS k FROM range({n})" for n in branches)
    query = f"SELECT k, concat(k, repeat('-', {width})) AS text FROM ({rows}) ORDER BY k DESC"
    output, has_spilled = run_within(
        limit, "export", "--query", query, "-", "--option=header=false"
    )
    keys = sorted((i * 7919 % 10007 for n in branches for i in range(n)), reverse=True)
    assert output.replace("-" * width, "").splitlines() == [f"{key},{key}" for key in keys]
    assert has_spilled == (limit == "64MB")


@pytest.mark.parametrize(
    ("keys", "in_python"),
    [
        ("k", lambda k: k),
        ("k % 7 DESC, CAST(k AS DOUBLE)", lambda k: (-(k % 7), k)),
        ("concat(repeat('long ', 9), k)", str),
        ("nullif(k % 3, 0), array(struct(string(k)))", lambda k: (k % 3, str(k))),
    ],
    ids=["a number", "two keys", "long text", "nested"],
)
def test_a_sort_with_more_runs_than_fit_merges_in_several_passes(run_within, keys, in_python):
    count, padding = 150_000, "repeat('-', 1000)"
    rows = f"SELECT id * 7919 % {count} AS k FROM range({count})"
    query = f"SELECT k, concat(k, {padding}) AS text FROM ({rows}) ORDER BY {keys}"
    output, _ = run_within("48MB", "export", "--query", query, "-", "--option=header=false")
    expected = [f"{k},{k}" for k in sorted(range(count), key=in_python)]
    assert output.replace("-" * 1000, "").splitlines() == expected


# Each is null in some rows, and the lists have more items than a batch has rows.
KINDS_OF_COLUMN = (
    "id % 2 = 0",
    "CAST(id % 100 AS TINYINT)",
    "CAST(id AS DOUBLE) / 7",
    "CAST(id AS DECIMAL(30, 4))",
    "date_add(DATE '2000-01-01', int(id % 999))",
    "make_interval(0, int(id % 9), 0, 1)",
    "repeat('é', int(id % 20))",
    "unhex(repeat('ff00', int(id % 9)))",
    "'the same in every row of the batch'",
    "NULL",
    "array_repeat(nullif(id % 5, 0), int(id % 7))",
    "array(array(string(id), NULL), NULL, array(repeat('x', int(id % 30))))",
    "map(id, named_struct('a', nullif(id % 3, 0), 'b', array_repeat('text', int(id % 3))))",
    "named_struct('s', if(id % 11 = 0, NULL, struct(repeat('y', int(id % 17)))))",
)


@pytest.mark.parametrize("kept", ["true", "id % 3 = 0 OR id % 9000 < 5000"])
def test_cached_rows_come_back_from_disk_as_they_were(run_within, kept):
    columns = ", ".join(
        f"if(id % 31 = {number} AND id % 20000 < 9000, NULL, {value}) AS c{number}"
        for number, value in enumerate(KINDS_OF_COLUMN)
    )
    rows = f"SELECT id, {columns}, lpad(id, 1500, '-') AS wide FROM range(70000) WHERE {kept}"
    names = ", ".join(f"c{number}" for number in range(len(KINDS_OF_COLUMN)))
    reads = f"SELECT id, {names} FROM v; SELECT c12, id FROM v; SELECT count(*) FROM v"
    cached, has_spilled = run_within(
        "64MB", "sql", "--format=record", "-e", f"CACHE TABLE v AS {rows}; {reads}"
    )
    plain, _ = run_within(
        "2GB", "sql", "--format=record", "-e", f"CREATE TEMPORARY VIEW v AS {rows}; {reads}"
    )
    assert has_spilled
    is_same = cached == plain  # Showing the difference would take minutes.
    assert is_same and len(plain) > 10_000_000


@pytest.mark.parametrize("assignment", ["*", "text = s.text"])
def test_a_spilled_source_updates_each_row_that_it_matches(run_within, assignment):
    statements = f"""
        CREATE TABLE db.t AS SELECT id % 250000 AS id, 'old' AS text FROM range(400000);
        MERGE INTO db.t t USING {ROWS} s ON t.id = s.id
        WHEN MATCHED AND s.id % 7 > 0 THEN UPDATE SET {assignment}
        WHEN NOT MATCHED AND s.id % 2 = 0 THEN INSERT *;
        SELECT id, count_if(text = 'old'), count_if(text = {TEXT})
        FROM db.t GROUP BY 1 ORDER BY 1"""
    output, has_spilled = run_within("64MB", "sql", "--format=csv", "-e", statements)
    copies = [2] * 150_000 + [1] * 100_000
    matched = [f"{i},0,{n}" if i % 7 else f"{i},{n},0" for i, n in enumerate(copies)]
    assert output.splitlines()[1:] == matched + [f"{i},0,1" for i in range(250_000, COUNT, 2)]
    assert has_spilled


def test_updated_rows_keep_their_ids_when_the_source_spills(run_within):
    pairs = "SELECT count(*), sum(xxhash64(id, _row_id) % 1000000) FROM db.t"
    statements = f"""
        CREATE TABLE db.t TBLPROPERTIES ('format-version' = 3)
        AS SELECT id * 7919 % 500009 AS id, 'old' AS text FROM range(550000);
        {pairs};
        MERGE INTO db.t t USING {ROWS} s ON t.id = s.id WHEN MATCHED THEN UPDATE SET *;
        {pairs} WHERE text = {TEXT}"""
    output, has_spilled = run_within("64MB", "sql", "--format=json", "-e", statements)
    before, after = output.splitlines()
    assert after == before and "550000" in after
    assert has_spilled


def test_a_missing_temporary_folder_is_named(calve, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path / "missing"))
    error = calve.fails("sql", "-e", "CREATE TABLE db.t AS SELECT * FROM range(10)")
    assert "[IO_ERROR] Cannot use the temporary folder, TMPDIR: No such file" in error
    assert not list(calve.warehouse.rglob("*.parquet"))
