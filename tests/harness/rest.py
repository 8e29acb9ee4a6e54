"""A real REST catalog on loopback: Java Iceberg's own request handlers, over its JDBC catalog."""

import contextlib
import http.client
import json
import os
import signal
import socket
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

import pyspark

from tests.harness.jars import JAVA_HOME, iceberg_tests_jar, spark_jars
from tests.harness.s3 import Bucket
from tests.harness.servers import HOST, START_SECONDS, free_port, prepare, running

SOURCE = Path(__file__).with_name("RestServer.java")
SPARK_JARS = ("hadoop-client-*.jar", "slf4j-api-*.jar", "jcl-over-slf4j-*.jar")
JAVA_OPTIONS = (
    *("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx1g"),
    *("-Dsun.net.httpserver.nodelay=true", "-Daws.disableEc2Metadata=true"),
)


def rest_settings(name: str, uri: str, options: Mapping[str, str] = {}) -> dict[str, str]:
    """The keys that define a REST catalog and make it the default, for Spark and Calve alike."""
    prefix = f"spark.sql.catalog.{name}"
    keys = {"type": "rest", "uri": uri, "cache-enabled": "false", **options}
    return {
        prefix: "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.defaultCatalog": name,
        **{f"{prefix}.{key}": value for key, value in keys.items()},
    }


@dataclass(frozen=True)
class RestCatalog:
    """One catalog of the running server."""

    uri: str

    def send(self, method: str, target: str, body: bytes = b"") -> tuple[int, bytes]:
        """`target` is like "/v1/config"."""
        url = urlsplit(self.uri)
        with contextlib.closing(http.client.HTTPConnection(url.netloc)) as link:
            link.request(method, url.path + target, body)
            response = link.getresponse()
            return response.status, response.read()

    def get(self, path: str) -> Any:
        status, body = self.send("GET", f"/v1/{path}")
        assert status == 200, body
        return json.loads(body)

    def metadata(self, table: str = "t") -> Any:
        return self.get(f"namespaces/db/tables/{table}")["metadata"]

    def pointers(self) -> dict[str, str]:
        """The metadata file of each table in `db`."""
        names = [table["name"] for table in self.get("namespaces/db/tables")["identifiers"]]
        return {
            f"db.{name}": self.get(f"namespaces/db/tables/{name}")["metadata-location"]
            for name in names
        }


@dataclass(frozen=True)
class RestServer:
    endpoint: str

    def on_disk(self, warehouse: Path) -> RestCatalog:
        return self._catalog({"warehouse": str(warehouse)})

    def on_s3(self, bucket: Bucket) -> RestCatalog:
        file_io = {"io-impl": "org.apache.iceberg.aws.s3.S3FileIO"}
        return self._catalog({"warehouse": bucket.url("lake"), **file_io, **bucket.properties})

    def _catalog(self, properties: Mapping[str, str]) -> RestCatalog:
        return RestCatalog(f"{self.endpoint}/{urlencode(properties, quote_via=quote)}")


@contextlib.contextmanager
def run_rest(folder: Path) -> Iterator[RestServer]:
    of_spark = Path(pyspark.__file__).parent / "jars"
    jars = [*spark_jars(), iceberg_tests_jar()]
    jars += [jar for pattern in SPARK_JARS for jar in of_spark.glob(pattern)]
    class_path = ("-cp", os.pathsep.join(map(str, [folder, *jars])))
    compiler = (str(JAVA_HOME / "bin" / "javac"), "-J-XX:TieredStopAtLevel=1", "-proc:none")
    prepare([*compiler, *class_path, "-d", str(folder), str(SOURCE)])
    port = free_port()
    command = [str(JAVA_HOME / "bin" / "java"), *JAVA_OPTIONS, *class_path]
    command += ["org.apache.iceberg.rest.RestServer", str(port), str(folder)]
    with running(command, folder, signal.SIGTERM) as process:
        deadline = time.monotonic() + START_SECONDS
        while not _listens(port):
            is_starting = process.poll() is None and time.monotonic() < deadline
            assert is_starting, f"it did not start:\n{(folder / 'server.log').read_text()}"
            time.sleep(0.05)
        yield RestServer(f"http://{HOST}:{port}")


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
