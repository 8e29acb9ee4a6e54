"""Times the employee file through a Glue job's ApplyMapping, and through `calve ingest`."""

import json
import sys

from bench import targets
from bench.inputs import ROOT, read_through
from bench.part import Options, Part, main, take_turns
from bench.report import Comparison, Run
from bench.source import Source, scaled_source
from bench.workloads import WORKLOADS

TARGET = targets.extra_time_within(2, "calve", "`calve ingest`", of="calve-job")


def prepare(workload: str, options: Options) -> tuple[Source, Source]:
    """The file as `calve ingest` reads it, and as Glue does."""
    source = scaled_source(workload, options)
    return source, Source.of(workload, source.rows, as_glue=True)


def compare(workload: str, options: Options) -> Comparison:
    source, as_glue = prepare(workload, options)
    read_through(source.csv)
    job = ["--glue-version", "4.0", ROOT / "bench" / "glue_job.py", "--JOB_NAME", "bench"]
    job += ["--SOURCE", source.csv, "--COLUMNS", json.dumps(WORKLOADS[workload].columns)]

    def run(engine: str) -> Run:
        if engine == "calve":
            return source.run(lambda output: source.load_command("calve", output, options))
        return as_glue.run(lambda output: options.calve_command("run", output, *job))

    title = f"CSV through Glue's ApplyMapping: {source}"
    return take_turns(title, options, ("calve", "calve-job"), run, [TARGET])


PART = Part("apply_mapping", ("calve",), ("employee",), compare, prepare)

if __name__ == "__main__":
    sys.exit(main(PART, __doc__))
