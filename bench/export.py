"""Writes the lineitem table as CSV."""

import sys
from pathlib import Path

from bench import targets
from bench.checksum import data_files
from bench.inputs import module, read_through
from bench.loads import PEERS
from bench.part import Options, Part, main, take_turns
from bench.report import Comparison, Run
from bench.source import scaled_source
from bench.tables import calve_on, lineitem_warehouse

TARGET = targets.faster(1, "duckdb")


def compare(workload: str, options: Options) -> Comparison:
    source, warehouse = scaled_source(workload, options), lineitem_warehouse(options)
    read_through(*data_files(warehouse))

    def command(engine: str, output: Path) -> list[str]:
        if engine == "calve":
            return calve_on(warehouse, options, "export", "db.t", output / "t.csv")
        return module("peers.exports", engine, warehouse / "db" / "t", output, options.threads)

    def run(engine: str) -> Run:
        return source.run(lambda output: command(engine, output))

    return take_turns(f"Iceberg to CSV: {source}", options, PART.engines, run, [TARGET])


PART = Part(
    "export",
    ("calve", *PEERS),
    ("lineitem",),
    compare,
    lambda _workload, options: lineitem_warehouse(options),
)

if __name__ == "__main__":
    sys.exit(main(PART, __doc__))
