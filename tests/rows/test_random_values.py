"""Spark rejects these statements, so the SQL suite cannot hold them."""

import pytest

from tests.rows.tables import LAYOUTS, create


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_row_that_one_source_row_updates_gets_its_own_random_value(calve, layout):
    assert calve.sql(
        create(layout),
        "INSERT INTO db.t SELECT 1, 0, 'old' FROM range(5)",
        """MERGE INTO db.t t USING (SELECT 1 AS id) s ON t.id = s.id
           WHEN MATCHED THEN UPDATE SET id = s.id, part = 0, note = uuid()""",
        "SELECT count(*) AS rows, count(DISTINCT note) AS notes FROM db.t",
    ) == [{"rows": 5, "notes": 5}]
