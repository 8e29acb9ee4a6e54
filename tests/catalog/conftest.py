import pytest

from tests.harness.hive import hive_settings


@pytest.fixture
def in_hive(calve, hive):
    """Calve in a Hive catalog `lake`, which has the table db.t with the id 1."""
    calve = calve.with_settings(
        hive_settings("lake", hive.port)
        | {
            "spark.sql.catalog.lake.warehouse": str(calve.warehouse),
            "spark.sql.defaultCatalog": "lake",
        }
    )
    calve.sql(
        "CREATE NAMESPACE db",
        "CREATE TABLE db.t USING iceberg TBLPROPERTIES ('commit.status-check.num-retries' = 0) "
        "AS SELECT 1 AS id",
    )
    return calve
