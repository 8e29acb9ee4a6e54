"""The Java runtime and the jars that real Spark needs, fetched from Maven Central once."""

import os
import ssl
import subprocess
import sys
import tempfile
from pathlib import Path

import pyspark

COORDINATES = (
    ("org.apache.iceberg", "iceberg-spark-runtime-4.1_2.13", "1.11.0"),
    ("org.apache.iceberg", "iceberg-aws-bundle", "1.11.0"),
    ("org.xerial", "sqlite-jdbc", "3.50.3.0"),
    ("com.mysql", "mysql-connector-j", "9.4.0"),
    ("org.postgresql", "postgresql", "42.7.8"),
)
# Ivy's command line cannot name a classifier.
IVY_MODULE = """<ivy-module version="2.0" xmlns:m="http://ant.apache.org/ivy/maven">
  <info organisation="calve" module="tests"/>
  <dependencies>
    <dependency org="{group}" name="{artifact}" rev="{version}" transitive="false" conf="default">
      <artifact name="{artifact}" type="jar" {kind}/>
    </dependency>
  </dependencies>
</ivy-module>"""
JAVA_HOME = Path(sys.prefix) / "lib" / "jvm"


def cache_folder() -> Path:
    """The folder that the Makefile calls CALVE_CACHE."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "calve"
    return Path(os.environ.get("CALVE_CACHE") or default)


def spark_jars() -> list[Path]:
    """Returns the jars for Spark's class path. Only the first call needs the network."""
    folder = cache_folder() / "jars"
    folder.mkdir(parents=True, exist_ok=True)
    jars = []
    for group, artifact, version in COORDINATES:
        jar = folder / f"{artifact}-{version}.jar"
        if not jar.exists():
            _fetch(group, artifact, version, jar)
        jars.append(jar)
    return jars


def iceberg_tests_jar() -> Path:
    """It has the server's side of Iceberg's REST API."""
    group, _, version = COORDINATES[0]
    jar = cache_folder() / "jars" / f"iceberg-core-{version}-tests.jar"
    if not jar.exists():
        jar.parent.mkdir(parents=True, exist_ok=True)
        _fetch(group, "iceberg-core", version, jar, classifier="tests")
    return jar


def _fetch(group: str, artifact: str, version: str, jar: Path, classifier: str = "") -> None:
    """Downloads with the Ivy that PySpark ships, which reads a proxy from JAVA_TOOL_OPTIONS."""
    ivy = next((Path(pyspark.__file__).parent / "jars").glob("ivy-*.jar"))
    with tempfile.TemporaryDirectory(dir=jar.parent) as scratch:
        module = Path(scratch) / "ivy.xml"
        kind = f'm:classifier="{classifier}"' if classifier else ""
        module.write_text(
            IVY_MODULE.format(group=group, artifact=artifact, version=version, kind=kind)
        )
        command = [
            str(JAVA_HOME / "bin" / "java"),
            *_system_trust_options(Path(scratch)),
            *("-jar", str(ivy), "-error", "-cache", scratch, "-ivy", str(module)),
            *("-retrieve", f"{scratch}/[artifact]-[revision](-[classifier]).[ext]"),
        ]
        subprocess.run(command, check=True)
        (Path(scratch) / jar.name).replace(jar)


def _system_trust_options(scratch: Path) -> list[str]:
    """Makes Java trust what Python does (SSL_CERT_FILE), such as a company's own authority."""
    store = scratch / "trust.p12"
    password = "certificates"  # Java wants one, though the store holds nothing secret.
    command = [
        str(Path(sys.prefix) / "bin" / "openssl"),
        *("pkcs12", "-export", "-nokeys", "-jdktrust", "anyExtendedKeyUsage"),
        *("-in", ssl.get_default_verify_paths().cafile, "-out", str(store)),
        *("-passout", f"pass:{password}"),
    ]
    subprocess.run(command, check=True)
    return [
        f"-Djavax.net.ssl.trustStore={store}",
        f"-Djavax.net.ssl.trustStorePassword={password}",
    ]
