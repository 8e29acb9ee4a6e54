"""Runs every part of the benchmark in one process, so that they share a warm Spark."""

import sys
import time
import traceback

from bench import (
    apply_mapping,
    compaction,
    database,
    export,
    job,
    large,
    loads,
    merge,
    metadata,
    partitions,
    ray_load,
    s3,
    startup,
    tpch,
    workflows,
)
from bench.measure import RunFailed
from bench.part import SHARED, options_from, parser_for, run_part

# Those with warm peers are last, so that nothing else runs beside an idle JVM.
MODULES = (
    *(loads, partitions, large, s3, apply_mapping, database, job, workflows, startup, export),
    ray_load,
    *(merge, compaction, metadata, tpch),
)
PARTS = {module.PART.name: module.PART for module in MODULES}


def main() -> int:
    parser = parser_for("bench.all", __doc__, list(PARTS.values()))
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    options = options_from(parser, arguments)
    met = True
    with SHARED:
        for part in (PARTS[name] for name in arguments.parts):
            if not options.chosen(part.engines):
                continue
            start = time.monotonic()
            named = [workload for workload in part.workloads if workload in arguments.workloads]
            # One part's failure does not cost the others their run.
            try:
                met &= run_part(part, named or part.workloads, options)
            except (RunFailed, Exception):
                traceback.print_exc()
                met = False
            print(f"bench.{part.name} took {time.monotonic() - start:.0f} s", file=sys.stderr)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
