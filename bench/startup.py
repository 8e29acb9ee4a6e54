"""Times `calve sql -e 'select 1'` against DuckDB's shell."""

import sys
from dataclasses import replace

from bench import targets
from bench.inputs import scratch
from bench.measure import measure_apart
from bench.part import Options, Part, check_answer, main, take_turns
from bench.peers.duckdb_shell import SHELL
from bench.report import Comparison, Run

TARGET = targets.time_within(4, "duckdb", "the time of DuckDB's shell")
# Each run is brief, and so the more easily disturbed.
RUNS_PER_REPEAT = 10


def compare(_workload: str, options: Options) -> Comparison:
    with scratch() as folder:
        commands = {
            "calve": options.calve_command("sql", folder, "--format", "csv", "-e", "select 1"),
            "duckdb": [*SHELL, "-c", "select 1"],
        }

        def run(engine: str) -> Run:
            usage, printed = measure_apart(commands[engine])
            check_answer(printed.split(), ["1", "1"])
            return Run(usage)

        often = replace(options, repeats=options.repeats * RUNS_PER_REPEAT)
        return take_turns("Starting up: select 1", often, PART.engines, run, [TARGET])


PART = Part("startup", ("calve", "duckdb"), ("select",), compare)

if __name__ == "__main__":
    sys.exit(main(PART, __doc__))
