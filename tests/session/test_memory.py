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


def test_a_missing_temporary_folder_is_named(calve, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path / "missing"))
    error = calve.fails("sql", "-e", "CREATE TABLE db.t AS SELECT * FROM range(10)")
    assert "[IO_ERROR] Cannot use the temporary folder, TMPDIR: No such file" in error
    assert not list(calve.warehouse.rglob("*.parquet"))
