"""Times a MERGE of 1% changed rows into 6 million."""

import sys
from dataclasses import replace
from pathlib import Path

from bench import targets
from bench.changes import WARM_UP_SHARE, Change, once_warm
from bench.checksum import checksum_of, read
from bench.inputs import prepared, remembered
from bench.part import Options, Part, main, take_turns
from bench.report import Comparison
from bench.source import scaled_source
from bench.tables import copy_table, lineitem_warehouse, run_calve

TARGET = targets.faster(5, "spark", called="a warm Spark")
MERGE = """MERGE INTO {t} t USING {changes} s
           ON t.l_orderkey = s.l_orderkey AND t.l_linenumber = s.l_linenumber
           WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"""
# Scattered, so that no file and no row group can be skipped.
IS_CHANGED = "(l_partkey::bigint + l_suppkey::bigint) % 100 = 0"


def change_of(mode: str, options: Options) -> Change:
    source, table = scaled_source("lineitem", options), lineitem_warehouse(options) / "db" / "t"

    def make_changes(folder: Path) -> None:
        copy_table(table, folder / "db" / "t")
        statements = f"""CREATE TABLE db.changes AS SELECT * FROM db.t WHERE {IS_CHANGED};
                         UPDATE db.changes SET l_comment = substr(l_comment, 2)"""
        run_calve(folder, options, "sql", "-e", statements)

    def merged() -> str:
        comment = f"if({IS_CHANGED}, substr(l_comment, 2), l_comment) AS l_comment"
        return checksum_of("lineitem", read(source.csv).select(f"* REPLACE ({comment})"))

    changes = prepared(f"{source.csv.stem}-changes", make_changes) / "db" / "changes"
    expected = remembered(f"{source.csv.stem}-merged-checksum", merged)
    return Change(MERGE, {"t": table, "changes": changes}, expected, {"write.merge.mode": mode})


def prepare(mode: str, options: Options) -> tuple[Change, Change]:
    """The MERGE to warm up with, and the one to time."""
    smaller = replace(options, scale=options.scale * WARM_UP_SHARE)
    return change_of(mode, smaller), change_of(mode, options)


def compare(mode: str, options: Options) -> Comparison:
    title = f"MERGE of 1% into {scaled_source('lineitem', options).rows:,} rows: {mode}"
    run = once_warm(*prepare(mode, options), options)
    return take_turns(title, options, PART.engines, run, [TARGET])


PART = Part(
    "merge", ("calve", "spark", "sail"), ("copy-on-write", "merge-on-read"), compare, prepare
)

if __name__ == "__main__":
    sys.exit(main(PART, __doc__))
