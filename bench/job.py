"""Times examples/birds/job.py, from MySQL into Iceberg, under Calve and under spark-submit."""

import sys
from dataclasses import replace

from bench import targets
from bench.inputs import scratch
from bench.measure import cpu_seconds_of, measure_apart
from bench.part import Options, Part, check_answer, main, take_turns
from bench.report import Comparison, Run
from bench.source import with_output
from tests.harness.databases import run_mysql
from tests.run.jobs import EXAMPLE, RECORDED
from tests.run.spark_submit import spark_submit

TARGET = targets.faster(10, "spark")
# A job of a few rows is over before the JVM's optimizing compiler repays its cost.
QUICK_START = ("--driver-java-options", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")


def short_spark_job(options: Options) -> list[str]:
    partitions = f"spark.sql.shuffle.partitions={options.threads}"
    return [*spark_submit(options.threads), *QUICK_START, "--conf", partitions]


def compare(_workload: str, options: Options) -> Comparison:
    with scratch() as folder, run_mysql(folder) as server:
        database = server.create()
        database.sql((EXAMPLE / "birds.sql").read_text())
        job = [str(EXAMPLE / "job.py"), database.url, database.user]

        def run(engine: str) -> Run:
            with scratch() as output:
                calve = options.calve_command("run", output / "warehouse")
                runner = calve if engine == "calve" else short_spark_job(options)
                before = cpu_seconds_of(server.server_pid)
                password = {"DATABASE_PASSWORD": database.password}
                usage, printed = measure_apart([*runner, *job], output, password)
                served = cpu_seconds_of(server.server_pid) - before
                check_answer(printed, (RECORDED / "birds_mysql.out").read_text())
                return replace(with_output(usage, output), server_cpu_seconds=served)

        title = "A PySpark job, from MySQL: birds"
        return take_turns(title, options, PART.engines, run, [TARGET])


PART = Part("job", ("calve", "spark"), ("birds",), compare)

if __name__ == "__main__":
    sys.exit(main(PART, __doc__))
