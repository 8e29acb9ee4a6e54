"""Tasks reach a REST catalog's tables with the keys that the driver was given."""

from tests.on_ray.twins import count_tasks
from tests.rest.conftest import client, gateway  # noqa: F401
from tests.rest.test_vended_keys import ASK, catalog, guarded, vendor  # noqa: F401


def test_a_task_reads_one_table_and_writes_another_each_with_its_keys(twins, client, vendor):  # noqa: F811
    guarded(vendor)
    copy = (
        "CREATE TABLE db.t USING iceberg AS SELECT id FROM range(1000);"
        "CREATE TABLE db.u USING iceberg AS SELECT id + 1 AS id FROM db.t"
    )
    result = client(ASK).run("sql", *twins.flags(), "-e", copy)
    assert count_tasks(result) == 4
    assert client(ASK).sql("SELECT sum(id) total FROM db.u") == [{"total": 500_500}]
