"""Times rewrite_data_files over 2,000 small files, under Calve and in a warm Spark."""

import sys
from pathlib import Path

from bench import targets
from bench.changes import WARM_UP_SHARE, Change, once_warm
from bench.checksum import committed_files
from bench.inputs import prepared
from bench.part import Options, Part, check_answer, main, take_turns
from bench.report import Comparison, Run
from bench.source import Source
from bench.tables import LINEITEM
from bench.warm import warm_peer

TARGET = targets.faster(5, "spark", called="a warm Spark")
FILES = 2000
ROWS_PER_FILE = 1000
FILES_PER_PARTITION = 10
REWRITE = "CALL {catalog}.system.rewrite_data_files('{t}')"


def layout(workload: str, scale: float) -> tuple[int, int]:
    """The numbers of files and of partitions."""
    most_partitions = max(2, round(FILES * scale / FILES_PER_PARTITION))
    partitions = most_partitions if workload == "partitioned" else 1
    return most_partitions * FILES_PER_PARTITION, partitions


def change_of(files: int, partitions: int, options: Options) -> Change:
    source = Source.of("lineitem", files * ROWS_PER_FILE)

    def make(folder: Path) -> None:
        spark = warm_peer("spark", options)
        spark.call("write_small_files", source.csv, LINEITEM, folder, files, partitions)
        check_answer(len(committed_files(folder)), files)

    folder = prepared(f"{source.csv.stem}-small-files-{partitions}", make)
    return Change(REWRITE, {"t": folder / "db" / "t"}, source.checksum)


def prepare(workload: str, options: Options) -> tuple[Change, Change]:
    """The rewrite to warm up with, and the one to time."""
    warm_up = change_of(*layout(workload, options.scale * WARM_UP_SHARE), options)
    return warm_up, change_of(*layout(workload, options.scale), options)


def compare(workload: str, options: Options) -> Comparison:
    files, partitions = layout(workload, options.scale)
    rewrite = once_warm(*prepare(workload, options), options)

    def run(engine: str) -> Run:
        done = rewrite(engine)
        check_answer(done.output_files, partitions)
        return done

    title = f"Compaction of {files:,} files into {partitions}"
    return take_turns(title, options, PART.engines, run, [TARGET])


PART = Part("compaction", ("calve", "spark"), ("unpartitioned", "partitioned"), compare, prepare)

if __name__ == "__main__":
    sys.exit(main(PART, __doc__))
