"""Configuration, names, pages, retries, and replies that are not what they should be."""

import pytest

from tests.harness.rest import rest_settings
from tests.harness.servers import free_port, make_certificates
from tests.rest.gateway import Gateway, api_error, json_reply
from tests.s3.relay import Reply, lose_request, serving

CREATE = "CREATE TABLE db.t USING iceberg AS SELECT 1 AS id"
SELECT = "SELECT id FROM db.t"
NO_RETRY = {"rest.client.max-retries": "0"}


def test_the_servers_overrides_come_first_and_its_defaults_last(client, gateway, catalog):
    gateway.prefix = "catalogs/a%3Ab"
    gateway.defaults = {"table-default.a": "default", "table-default.b": "default"}
    gateway.overrides = {"header.X-Realm": "override"}
    own = {"table-default.b": "own", "header.X-Realm": "own", "prefix": "own"}
    client(own | {"warehouse": "a b&c"}).sql(CREATE)
    first, *others = gateway.requests
    assert (first.query, first.headers["x-realm"]) == ({"warehouse": "a b&c"}, "own")
    assert {request.headers["x-realm"] for request in others} == {"override"}
    assert catalog.metadata()["properties"].items() >= {("a", "default"), ("b", "own")}


def test_a_catalog_that_is_not_used_is_not_called(client, gateway):
    assert client().sql("SELECT 1 AS one") == [{"one": 1}]
    assert gateway.requests == []


def test_listings_follow_their_pages(client, gateway, direct):
    gateway.page_size = 2
    names = [f"n{number}" for number in range(5)]
    for name in names:
        direct.run(f"CREATE NAMESPACE db.{name}", f"CREATE TABLE db.{name} (id INT) USING iceberg")
    tables, spaces = client().answers("SHOW TABLES IN db", "SHOW NAMESPACES IN db")
    assert [row[1] for row in tables.rows] == names
    assert [row[0] for row in spaces.rows] == [f"db.{name}" for name in names]
    assert len(gateway.seen("GET .*/db/tables")) == 3


def test_pages_that_go_in_a_circle_are_an_error(client, gateway):
    gateway.on("/tables", lambda _: json_reply({"identifiers": [], "next-page-token": "again"}))
    assert "go in a circle" in client().sql_fails("SHOW TABLES IN db")


def test_names_stay_text(client, catalog, tmp_path):
    space, name = "a b+%2F?#冰", "/x/../y&z=%"
    table = f"`{space}`.`inner`.`{name}`"
    rows = client().sql(
        f"CREATE NAMESPACE `{space}`.`inner`",
        f"CREATE TABLE {table} USING iceberg LOCATION '{tmp_path}/t' AS SELECT 1 AS id",
        f"SELECT id FROM {table}",
        f"SHOW TABLES IN `{space}`.`inner`",
    )
    assert (rows[0], rows[1]["tableName"]) == ({"id": 1}, name)
    assert [space] in catalog.get("namespaces")["namespaces"]


def test_a_name_that_no_url_can_hold_is_refused(client, gateway):
    # This server joins levels with dots, so `a.b` would name another namespace.
    answers = client().answers(
        "CREATE NAMESPACE `a.b`",
        "CREATE TABLE db.`..` (id INT) USING iceberg",
        "CREATE TABLE lake.t (id INT) USING iceberg",
        "DROP TABLE db.`..`",
    )
    assert [answer.error for answer in answers] == [
        *["INVALID_SCHEMA_OR_RELATION_NAME"] * 2,
        "SCHEMA_NOT_FOUND",
        "TABLE_OR_VIEW_NOT_FOUND",
    ]
    assert not gateway.seen("POST|DELETE")


def test_what_the_server_does_not_list_is_refused_by_name(client, gateway):
    gateway.hides = "rename|views"
    _, rename, view = client().answers(
        CREATE, "ALTER TABLE db.t RENAME TO db.u", "CREATE VIEW db.v AS SELECT 1"
    )
    assert "does not offer POST /v1/{prefix}/tables/rename" in rename.message
    assert "does not support permanent views in the catalog lake" in view.message
    assert not gateway.seen("rename|views")


def test_a_read_outlasts_passing_failures(client, gateway, direct):
    direct.run(CREATE)
    for action in (lose_request, lambda _: api_error(502), gateway.cut_reply):
        gateway.on("GET .*/tables/t", action, times=1)
    assert client().sql(SELECT) == [{"id": 1}]


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (Reply(404, b"<html>No such page.</html>"), "CATALOG_REFUSED"),
        (Reply(302, b"", {"location": "/elsewhere"}), "CATALOG_REFUSED"),
        (api_error(403, "ForbiddenException"), "CATALOG_REFUSED"),
        (api_error(500), "CATALOG_UNAVAILABLE"),
        (Reply(200, b"<html>Please log in.</html>"), "CATALOG_UNAVAILABLE"),
        (Reply(200, b"[" * 100_000), "CATALOG_UNAVAILABLE"),
        (json_reply({"config": 1}), "CATALOG_UNAVAILABLE"),
        (json_reply({"metadata": {"format-version": 2}}), "INVALID_TABLE_METADATA"),
    ],
)
def test_a_bad_reply_does_not_pass_for_a_missing_table(client, gateway, reply, error):
    gateway.on("/tables/t", lambda _: reply)
    answer = client(NO_RETRY).answer("DROP TABLE IF EXISTS db.t PURGE")
    assert answer.error == error
    assert "load the table db.t in the catalog lake" in answer.message
    assert not gateway.seen("elsewhere")


def test_a_server_that_is_down_is_named(calve):
    uri = f"http://127.0.0.1:{free_port()}"
    answer = calve.with_settings(rest_settings("lake", uri, NO_RETRY)).answer(SELECT)
    assert answer.error == "CATALOG_UNAVAILABLE" and uri in answer.message


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"uri": ""}, "needs spark.sql.catalog.lake.uri"),
        ({"uri": "thrift://127.0.0.1"}, "uri must be like https://"),
        ({"uri": "http://me:hush-hush@127.0.0.1"}, "without a user's name"),
        ({"header.X-A": "hush-hush\r\nX-B: 1"}, "cannot send the header x-a"),
        ({"rest.auth.type": "google"}, "does not support the setting rest.auth.type=google"),
    ],
)
def test_a_bad_option_is_named(client, gateway, options, message):
    error = client(options).sql_fails(SELECT)
    assert message in error and "hush" not in error
    assert gateway.requests == []


def test_tls_needs_a_trusted_certificate(calve, catalog, tmp_path, monkeypatch):
    authority = make_certificates(tmp_path)
    monkeypatch.delenv("AWS_CA_BUNDLE", raising=False)
    with serving(Gateway(catalog), tmp_path) as gateway:
        secure = calve.with_settings(rest_settings("lake", gateway.endpoint))
        assert "SSL_CERT_FILE" in secure.sql_fails(CREATE)
        monkeypatch.setenv("SSL_CERT_FILE", str(authority))
        assert secure.sql(CREATE, SELECT) == [{"id": 1}]


def test_a_warehouses_name_is_no_folder_for_bookmarks(client, warehouse, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rows.csv").write_text("id\n1\n")
    client({"warehouse": "sales"}).run("ingest", "rows.csv", "db.t", "--bookmark", "load")
    assert (warehouse / "_calve").exists() and not (tmp_path / "sales").exists()


def test_the_server_purges_if_the_catalog_says_so(client, gateway, tmp_path):
    client({"rest-catalog-purge": "true"}).sql(CREATE, "DROP TABLE db.t PURGE")
    assert [request.query for request in gateway.seen("DELETE")] == [{"purgeRequested": "true"}]
    assert not list(tmp_path.glob("lake/**/*.parquet"))


def test_a_view_keeps_its_versions_and_properties(client, catalog):
    replace = "CREATE OR REPLACE VIEW db.v AS SELECT {}"
    rows = client().sql(
        replace.format("1 AS id"),
        "ALTER VIEW db.v SET TBLPROPERTIES ('kept' = '1', 'unset' = '2')",
        replace.format("'a' AS text"),
        "ALTER VIEW db.v UNSET TBLPROPERTIES ('unset')",
        replace.format("2 AS id"),
        replace.format("'a' AS text"),
        "SELECT * FROM db.v",
    )
    view = catalog.get("namespaces/db/views/v")["metadata"]
    assert rows == [{"text": "a"}]
    assert [version["schema-id"] for version in view["versions"]] == [0, 1, 0]
    assert view["current-version-id"] == 2
    assert view["properties"]["kept"] == "1" and "unset" not in view["properties"]
