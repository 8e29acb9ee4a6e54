"""The catalogs and stores in which every test here runs. A new catalog is one entry in SITES."""

import contextlib
import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import partial
from pathlib import Path

import pytest
from pyspark.sql import SparkSession

from tests.harness.calve import Calve
from tests.harness.hive import hive_settings
from tests.harness.rest import rest_settings
from tests.harness.s3 import ACCESS_KEY, SECRET_KEY, Bucket
from tests.harness.settings import (
    hadoop_catalog_settings,
    jdbc_catalog_settings,
    sqlite_catalog_settings,
)
from tests.harness.spark import Spark
from tests.reliability.catalog_relays import watching_database, watching_metastore
from tests.reliability.switchboard import Switchboard

# Maps a path or a URL to its contents, or to None for a folder.
type Files = dict[str, bytes | None]


class Trait(Enum):
    """Where catalogs differ. tests/catalog/test_contract.py says what each means."""

    NO_RENAME = auto()
    NO_CUSTOM_LOCATION = auto()
    NO_NAMESPACE_PROPERTIES = auto()
    NO_NESTED_NAMESPACES = auto()
    NO_VIEWS = auto()
    NEEDS_NAMESPACE = auto()
    IGNORES_CASE = auto()
    DROP_DELETES_FILES = auto()


HADOOP_TRAITS = {
    Trait.NO_RENAME,
    Trait.NO_CUSTOM_LOCATION,
    Trait.NO_NAMESPACE_PROPERTIES,
    Trait.NO_VIEWS,
    Trait.DROP_DELETES_FILES,
}
METASTORE_TRAITS = {
    Trait.NO_NESTED_NAMESPACES,
    Trait.NO_VIEWS,
    Trait.NEEDS_NAMESPACE,
    Trait.IGNORES_CASE,
}


@dataclass
class Site:
    """`calve` reaches the servers directly. `watched` needs the switchboard's environment."""

    folder: Path
    cleanup: contextlib.ExitStack
    switchboard: Switchboard = field(default_factory=Switchboard)
    settings: dict[str, str] = field(default_factory=dict)
    bucket: Bucket | None = None
    # Each table's metadata file, from a catalog server. Other catalogs are among the files.
    pointers: Callable[[], dict[str, str]] = dict
    # What Spark needs beside `settings`.
    spark_settings: dict[str, str] = field(default_factory=dict)
    traits: set[Trait] = field(default_factory=set)
    # Checks what a run has left on the catalog's server. It is told if it had a signal coming.
    after_run: Callable[[bool], None] = lambda _: None

    @property
    def calve(self) -> Calve:
        return Calve(self.folder / "warehouse", self.settings)

    @property
    def watched(self) -> Calve:
        return self.calve.with_settings(self.switchboard.settings)

    def open_spark(self, root: SparkSession) -> Spark:
        # The JVM may have started without AWS's variables, and no catalog key gives Glue's login.
        assert root._jvm
        root._jvm.System.setProperty("aws.accessKeyId", ACCESS_KEY)
        root._jvm.System.setProperty("aws.secretAccessKey", SECRET_KEY)
        return Spark(root, self.settings | self.spark_settings)

    def use_catalog(self, name: str, settings: Mapping[str, str]) -> None:
        self.settings = {**settings, "spark.sql.defaultCatalog": name}

    def use_bucket(self, bucket: Bucket) -> str:
        """Returns the warehouse's location."""
        self.bucket = bucket
        self.cleanup.enter_context(self.switchboard.watching_s3(bucket.endpoint))
        return bucket.url("lake")

    def tags(self) -> dict[str, object]:
        """For each file, something that changes when it does."""
        tags: dict[str, object] = dict(self._local_files())
        if self.bucket:
            listing = self.bucket.client.list_objects_v2(Bucket=self.bucket.name)
            assert not listing["IsTruncated"]
            for entry in listing.get("Contents", []):
                tags[self.bucket.url(entry["Key"])] = entry["ETag"]
        return tags

    def files(self) -> Files:
        files = self._local_files()
        if self.bucket:
            files |= {self.bucket.url(key): self.bucket.get(key) for key in self.bucket.keys()}  # noqa: SIM118
        return files

    def put(self, location: str, contents: bytes | None) -> None:
        if self.bucket and location.startswith("s3://"):
            self.bucket.put(location.removeprefix(self.bucket.url()), contents or b"")
        elif contents is None:
            Path(location).mkdir(exist_ok=True)
        else:
            Path(location).write_bytes(contents)

    def delete(self, locations: list[str]) -> None:
        keys = []
        for location in locations:
            if self.bucket and location.startswith("s3://"):
                keys.append({"Key": location.removeprefix(self.bucket.url())})
            elif Path(location).is_dir():
                shutil.rmtree(location)
            else:
                Path(location).unlink(missing_ok=True)
        if self.bucket and keys:
            self.bucket.client.delete_objects(Bucket=self.bucket.name, Delete={"Objects": keys})

    def _local_files(self) -> Files:
        files: Files = {}
        for folder, folders, names in os.walk(self.folder):
            files |= {f"{folder}/{name}": None for name in folders}
            files |= {f"{folder}/{name}": Path(folder, name).read_bytes() for name in names}
        return files


def _sqlite_on_disk(site: Site, request: pytest.FixtureRequest) -> None:
    site.spark_settings = sqlite_catalog_settings(site.calve.warehouse)
    site.spark_settings["spark.sql.defaultCatalog"] = "default"


def _hadoop_on_disk(site: Site, request: pytest.FixtureRequest) -> None:
    site.use_catalog("lake", hadoop_catalog_settings("lake", site.folder / "lake"))
    site.traits = HADOOP_TRAITS


def _sqlite_on_s3(site: Site, request: pytest.FixtureRequest) -> None:
    bucket = request.getfixturevalue("s3")
    warehouse = {"spark.sql.catalog.default.warehouse": site.use_bucket(bucket)}
    site.use_catalog("default", sqlite_catalog_settings(site.calve.warehouse) | warehouse)
    site.spark_settings = bucket.catalog_settings("default")


def _hadoop_on_s3(site: Site, request: pytest.FixtureRequest) -> None:
    warehouse = {"spark.sql.catalog.lake.warehouse": site.use_bucket(request.getfixturevalue("s3"))}
    site.use_catalog("lake", hadoop_catalog_settings("lake", site.folder) | warehouse)
    site.traits = HADOOP_TRAITS


def _glue_on_s3(site: Site, request: pytest.FixtureRequest) -> None:
    glue, moto = request.getfixturevalue("glue"), request.getfixturevalue("moto_server")
    moto_client = request.getfixturevalue("plain_moto").client
    site.use_bucket(glue.bucket)
    # The endpoints are left to the environment.
    site.use_catalog("glue", {k: v for k, v in glue.settings().items() if "endpoint" not in k})
    site.pointers = lambda: {
        f"db.{table['Name']}": table["Parameters"]["metadata_location"]
        for table in moto_client.get_tables(DatabaseName="db")["TableList"]
    }
    site.spark_settings = glue.settings()
    site.traits = METASTORE_TRAITS
    site.cleanup.enter_context(site.switchboard.watching_glue(moto, glue.bucket))


def _rest_on_s3(site: Site, request: pytest.FixtureRequest) -> None:
    bucket = request.getfixturevalue("s3")
    catalog = request.getfixturevalue("rest_server").on_s3(bucket)
    site.use_bucket(bucket)
    site.use_catalog("rest", rest_settings("rest", catalog.uri))
    site.pointers = catalog.pointers
    site.spark_settings = bucket.catalog_settings("rest")
    site.traits = {Trait.NEEDS_NAMESPACE}
    site.cleanup.enter_context(site.switchboard.watching_rest("rest", catalog))


def _jdbc_on_disk(fixture: str, site: Site, request: pytest.FixtureRequest) -> None:
    database = request.getfixturevalue(fixture)
    views = {"spark.sql.catalog.lake.jdbc.schema-version": "V1"}
    site.use_catalog("lake", jdbc_catalog_settings("lake", database, site.folder / "lake") | views)
    site.traits = {Trait.IGNORES_CASE} if fixture == "mysql" else set()
    site.pointers = lambda: {
        f"db.{name}": file
        for name, file in database.sql("SELECT table_name, metadata_location FROM iceberg_tables")
    }
    port = site.cleanup.enter_context(watching_database(site.switchboard, database))
    relayed = f"{replace(database, port=port).url}?sslmode=disable"
    site.switchboard.settings["spark.sql.catalog.lake.uri"] = relayed


def _hive_on_disk(site: Site, request: pytest.FixtureRequest) -> None:
    hive = request.getfixturevalue("hive")
    warehouse = {"spark.sql.catalog.lake.warehouse": str(site.folder / "lake")}
    site.use_catalog("lake", hive_settings("lake", hive.port) | warehouse)
    site.traits = METASTORE_TRAITS
    site.pointers = lambda: {
        f"db.{name}": hive.parameters(f"db.{name}")["metadata_location"]
        for name in hive.call("get_all_tables", "db")
    }

    def expire_locks(was_signalled: bool) -> None:
        """The metastore would take minutes to free a killed writer's. No other may leave one."""
        hive.unlock(*(locks := hive.locks()))
        assert was_signalled or not locks, "it left a lock"

    site.after_run = expire_locks
    port = site.cleanup.enter_context(watching_metastore(site.switchboard, hive))
    site.switchboard.settings |= hive_settings("lake", port)


SITES: dict[str, Callable[[Site, pytest.FixtureRequest], None]] = {
    "sqlite_disk": _sqlite_on_disk,
    "hadoop_disk": _hadoop_on_disk,
    "sqlite_s3": _sqlite_on_s3,
    "hadoop_s3": _hadoop_on_s3,
    "glue_s3": _glue_on_s3,
    "rest_s3": _rest_on_s3,
    "postgres_disk": partial(_jdbc_on_disk, "postgres"),
    "mysql_disk": partial(_jdbc_on_disk, "mysql"),
    "hive_disk": _hive_on_disk,
}
# In a Hadoop catalog Java commits by a rename, which S3 lacks, and which on a local disk replaces
# a version that another process has just made.
SAFE_FOR_SPARK = [name for name in SITES if not name.startswith("hadoop")]
# These only pair a catalog and a store that other sites have too.
REPEATS = ("sqlite_s3", "hadoop_s3")


@contextlib.contextmanager
def open_site(name: str, request: pytest.FixtureRequest, folder: Path) -> Iterator[Site]:
    with contextlib.ExitStack() as cleanup:
        site = Site(folder, cleanup)
        folder.mkdir()
        SITES[name](site, request)
        yield site
