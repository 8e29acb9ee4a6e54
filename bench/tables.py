"""Tables that are prepared once, in Hadoop catalogs, and cheap copies of them to change."""

import json
import subprocess
from pathlib import Path

from bench.checksum import newest_metadata
from bench.inputs import prepared
from bench.part import Options
from bench.source import scaled_source
from bench.workloads import WORKLOADS
from tests.harness.settings import hadoop_catalog_settings

LINEITEM = ", ".join(f"{name} {kind}" for name, kind in WORKLOADS["lineitem"].columns.items())


def calve_on(warehouse: Path, options: Options, name: str, *arguments: object) -> list[str]:
    """A command whose default catalog is the Hadoop catalog in that folder."""
    settings = hadoop_catalog_settings("local", warehouse) | {"spark.sql.defaultCatalog": "local"}
    flags = [word for key, value in settings.items() for word in ("--conf", f"{key}={value}")]
    return options.calve_command(name, warehouse, *flags, *arguments)


def run_calve(warehouse: Path, options: Options, name: str, *arguments: object) -> None:
    subprocess.run(calve_on(warehouse, options, name, *arguments), check=True)


def lineitem_warehouse(options: Options) -> Path:
    """Its table db.t holds the lineitem file."""
    csv = scaled_source("lineitem", options).csv
    return prepared(
        f"{csv.stem}-table",
        lambda folder: run_calve(folder, options, "ingest", csv, "db.t", "--schema", LINEITEM),
    )


def copy_table(table: Path, copy: Path, properties: dict[str, str] | None = None) -> None:
    """The copy reads the table's files, and writes in its own folder."""
    newest = newest_metadata(table / "metadata")
    assert newest is not None, f"{table} holds no table"
    metadata = json.loads(newest.read_text())
    metadata["location"] = str(copy)
    metadata["properties"] |= properties or {}
    (copy / "metadata").mkdir(parents=True)
    (copy / "metadata" / "v1.metadata.json").write_text(json.dumps(metadata))
    (copy / "metadata" / "version-hint.text").write_text("1")
