"""A cache and a MERGE's source give the same rows from disk as from memory."""

import pytest

COUNT = 600_000
TEXT = "concat(id, repeat('-', 210))"
# About 130 MB, which is twice the limit.
ROWS = f"(SELECT id, {TEXT} AS text FROM range({COUNT}))"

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
