"""Loads the lineitem file, whose rows are in no order of time, into a partition for each day."""

import sys

from bench import targets
from bench.checksum import read
from bench.inputs import read_through, remembered
from bench.loads import PEERS
from bench.part import Options, Part, main, take_turns
from bench.report import MEGABYTE, Comparison, Run
from bench.source import Source, scaled_source

DAY = "l_shipdate"


def prepare(workload: str, options: Options) -> tuple[Source, int]:
    """The file, and its number of days."""
    source = scaled_source(workload, options)
    days = remembered(
        f"{source.csv.stem}-days", lambda: str(len(read(source.csv).select(DAY).distinct()))
    )
    return source, int(days)


def compare(workload: str, options: Options) -> Comparison:
    source, days = prepare(workload, options)
    read_through(source.csv)

    def run(engine: str) -> Run:
        return source.run(lambda output: source.load_command(engine, output, options, DAY))

    goals = (
        targets.faster(2, *PEERS, called="the fastest peer"),
        targets.memory_within(1000 * MEGABYTE),
        targets.one_file_each(days),
    )
    title = f"CSV into {days:,} day partitions: {source}"
    return take_turns(title, options, PART.engines, run, goals)


PART = Part("partitions", ("calve", *PEERS), ("lineitem",), compare, prepare)

if __name__ == "__main__":
    sys.exit(main(PART, __doc__))
