"""Loads the lineitem file, and a file that holds its rows ten times over."""

import re
import shutil
import sys
from pathlib import Path

from bench import targets
from bench.inputs import prepared, read_through
from bench.part import Options, Part, main, take_turns
from bench.report import Comparison, Run
from bench.source import Source, scaled_source

FACTOR = 10
TARGETS = (
    targets.time_within(1.15, "calve", "the time per byte", of="calve-10", work=FACTOR),
    targets.memory_ratio_within(1.15, "calve", of="calve-10"),
)


def prepare(workload: str, options: Options) -> Source:
    small = scaled_source(workload, options)

    def repeat(folder: Path) -> None:
        with (folder / "rows.csv").open("wb") as large:
            for copy in range(FACTOR):
                with small.csv.open("rb") as rows:
                    if copy > 0:
                        rows.readline()
                    shutil.copyfileobj(rows, large)

    folder = prepared(f"{small.csv.stem}-times-{FACTOR}", repeat)
    # The count and the checksum are both sums.
    checksum = re.sub(r"\d+", lambda number: str(int(number[0]) * FACTOR), small.checksum)
    return Source(workload, small.rows * FACTOR, folder / "rows.csv", checksum)


def compare(workload: str, options: Options) -> Comparison:
    sources = {"calve": scaled_source(workload, options), "calve-10": prepare(workload, options)}

    def run(engine: str) -> Run:
        source = sources[engine]
        read_through(source.csv)
        return source.run(lambda output: source.load_command("calve", output, options))

    title = f"CSV at ten times the size: {sources['calve-10']}"
    return take_turns(title, options, list(sources), run, TARGETS)


PART = Part("large", ("calve",), ("lineitem",), compare, prepare)

if __name__ == "__main__":
    sys.exit(main(PART, __doc__))
