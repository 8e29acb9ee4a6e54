"""Times one statement on a fresh copy of a table: in Calve's whole process, or in a warm peer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from bench.checksum import checksum
from bench.inputs import scratch
from bench.measure import measure_apart
from bench.part import Options, check_answer
from bench.report import Run
from bench.source import with_output
from bench.tables import calve_on, copy_table
from bench.warm import warm_peer, warmed

# The size of the input on which a peer first runs the statement, to have it compiled.
WARM_UP_SHARE = 0.1


@dataclass(frozen=True)
class Change:
    """`statement` calls the tables of db `{t}` and so on, and their catalog `{catalog}`."""

    statement: str
    tables: Mapping[str, Path]
    # Of the table t afterwards.
    checksum: str
    properties: dict[str, str] | None = None

    def run(self, engine: str, options: Options) -> Run:
        with scratch() as warehouse:
            for name, table in self.tables.items():
                copy_table(table, warehouse / "db" / name, self.properties)
            if engine == "calve":
                names = {name: f"db.{name}" for name in self.tables}
                statement = self.statement.format(catalog="local", **names)
                usage, _ = measure_apart(calve_on(warehouse, options, "sql", "-e", statement))
            else:
                peer = warm_peer(engine, options)
                names = peer.call("attach", warehouse)
                usage, _ = peer.measure("sql", self.statement.format(**names))
            check_answer(checksum("lineitem", warehouse / "db" / "t"), self.checksum)
            return with_output(usage, warehouse)


def once_warm(warm_up: Change, change: Change, options: Options) -> Callable[[str], Run]:
    """Runs `change`, in a peer that has first run `warm_up`."""
    return warmed(
        lambda engine: change.run(engine, options),
        lambda engine: warm_up.run(engine, options),
        {"spark": 2, "sail": 1},
    )
