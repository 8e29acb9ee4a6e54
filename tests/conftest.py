"""Fixtures for every Python test. All of a test's fixtures share one temporary warehouse."""

import os

# Early, so that the environment's libstdc++ is loaded before a wheel loads the system's older one.
import sqlite3  # noqa: F401

import pytest

pytest.register_assert_rewrite("tests.harness")

from tests.harness.calve import Calve  # noqa: E402
from tests.harness.settings import hadoop_catalog_settings, sqlite_catalog_settings  # noqa: E402


def pytest_collection_modifyitems(items):
    for item in items:
        if "spark_root" in item.fixturenames:
            item.add_marker(pytest.mark.spark)


@pytest.fixture
def warehouse(tmp_path):
    folder = tmp_path / "warehouse"
    folder.mkdir()
    return folder


@pytest.fixture
def calve(warehouse):
    """The binary, with no configuration but the warehouse."""
    return Calve(warehouse)


@pytest.fixture
def pyiceberg(warehouse):
    """Calve's default catalog, opened by PyIceberg."""
    from pyiceberg.catalog.sql import SqlCatalog

    uri = f"sqlite:///{warehouse}/catalog.db"
    with SqlCatalog("default", uri=uri, warehouse=f"file://{warehouse}") as catalog:
        yield catalog


@pytest.fixture(scope="session")
def spark_root(tmp_path_factory):
    """The suite's one JVM, started by the first test that needs it."""
    from tests.harness.spark import start_spark

    root = start_spark(tmp_path_factory.mktemp("spark"))
    yield root
    root.stop()


@pytest.fixture
def spark(spark_root, warehouse):
    """A fresh Spark session in which `db.t` names the table that it names in Calve.

    The catalog `local` is a Hadoop catalog in the warehouse's folder `local`.
    """
    from tests.harness.spark import Spark

    settings = sqlite_catalog_settings(warehouse)
    settings |= hadoop_catalog_settings("local", warehouse / "local")
    return Spark(spark_root, settings | {"spark.sql.defaultCatalog": "default"})


@pytest.fixture(scope="session")
def mysql_server(tmp_path_factory):
    """The suite's one MySQL server, started by the first test that needs it."""
    from tests.harness.databases import run_mysql

    with run_mysql(tmp_path_factory.mktemp("mysql")) as server:
        yield server


@pytest.fixture(scope="session")
def postgres_server(tmp_path_factory):
    """The suite's one PostgreSQL server, started by the first test that needs it."""
    from tests.harness.databases import run_postgres

    with run_postgres(tmp_path_factory.mktemp("postgres")) as server:
        yield server


@pytest.fixture
def mysql(mysql_server):
    """An empty MySQL database."""
    return mysql_server.create()


@pytest.fixture
def postgres(postgres_server):
    """An empty PostgreSQL database."""
    return postgres_server.create()


@pytest.fixture(scope="session")
def hive_server(tmp_path_factory):
    """The suite's one Hive metastore, started by the first test that needs it."""
    from tests.harness.hive import run_metastore

    with run_metastore(tmp_path_factory.mktemp("hive")) as server:
        yield server


@pytest.fixture
def hive(hive_server):
    """A Hive metastore that has only the empty database `default`."""
    hive_server.reset()
    return hive_server


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    """The suite's one S3 server, started by the first test that needs it."""
    from tests.harness.s3 import run_s3

    with run_s3(tmp_path_factory.mktemp("s3")) as server:
        yield server


@pytest.fixture
def s3(s3_server, monkeypatch):
    """An empty bucket. The test, and each process that it starts, has the variables to reach it."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in s3_server.environment.items():
        monkeypatch.setenv(name, value)
    return s3_server.create()


@pytest.fixture(scope="session")
def rest_server(tmp_path_factory):
    """The suite's one REST catalog server, started by the first test that needs it."""
    from tests.harness.rest import run_rest

    with run_rest(tmp_path_factory.mktemp("rest")) as server:
        yield server


@pytest.fixture(scope="session")
def moto_server(tmp_path_factory):
    """The endpoint of the suite's one moto, started by the first test that needs it."""
    from tests.harness.glue import run_moto

    with run_moto(tmp_path_factory.mktemp("moto")) as endpoint:
        yield endpoint


@pytest.fixture
def plain_moto(moto_server, s3, monkeypatch):
    """An empty Data Catalog that is moto alone. It serves Secrets Manager too."""
    from tests.harness.glue import Glue, aws_client, reset_moto

    reset_moto(moto_server)
    monkeypatch.setenv("AWS_ENDPOINT_URL_GLUE", moto_server)
    monkeypatch.setenv("AWS_ENDPOINT_URL_SECRETS_MANAGER", moto_server)
    return Glue(moto_server, s3, aws_client("glue", moto_server))


@pytest.fixture
def glue(plain_moto, s3, monkeypatch):
    """An empty Data Catalog behind the strict proxy, with the variables to reach it."""
    from tests.harness.glue import StrictGlue, aws_client
    from tests.harness.glue_proxy import StrictProxy

    proxy = StrictProxy(plain_moto.endpoint, s3.client)
    with proxy.serving() as endpoint:
        monkeypatch.setenv("AWS_ENDPOINT_URL_GLUE", endpoint)
        yield StrictGlue(endpoint, s3, aws_client("glue", endpoint), proxy)
