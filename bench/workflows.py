"""Times the Glue workflows under examples/, against plain PySpark jobs that do the same."""

import csv
import json
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench import report
from bench.inputs import ROOT, scratch
from bench.job import TARGET, short_spark_job
from bench.measure import measure_apart
from bench.part import Options, Part, check_answer, main, take_turns
from bench.report import Comparison, Run
from tests.harness.glue import Glue, aws_client, reset_moto, run_moto
from tests.harness.glue_proxy import StrictProxy
from tests.harness.s3 import run_s3

EXAMPLES = ROOT / "examples"
SEAS = {"Rhine": "North Sea", "Danube": "Black Sea", "Rhone": "Mediterranean"}


def rows_of(text: str) -> list[list[str]]:
    return sorted(list(csv.reader(text.splitlines()))[1:])


def table_rows(glue: Glue, name: str) -> list[list[str]]:
    rows = glue.pyiceberg().load_table(name).scan().to_arrow().to_pylist()
    return sorted([str(value) for value in row.values()] for row in rows)


def create_trees(glue: Glue) -> None:
    header = (EXAMPLES / "trees" / "trees.csv").read_text().splitlines()[0]
    glue.create_database("parks")
    columns = dict.fromkeys(header.lower().split(","), "string")
    glue.create_iceberg_table("parks.street_trees", columns, f"{glue.warehouse}/street_trees")


def check_trees(glue: Glue, rows: list[list[str]], local: Path) -> None:
    check_answer(table_rows(glue, "parks.street_trees"), rows)
    for folder in ("inventory.csv", "export"):
        texts = [glue.bucket.get(key).decode() for key in glue.bucket.keys(f"{folder}/")]
        texts += [path.read_text() for path in (local / folder).glob("*.csv")]
        check_answer(sorted(row for text in texts for row in rows_of(text)), rows)


def create_gauges(glue: Glue) -> None:
    definition = json.loads((EXAMPLES / "gauges" / "table.json").read_text())
    columns = {each["Name"]: each["Type"] for each in definition["StorageDescriptor"]["Columns"]}
    glue.create_database("water")
    glue.create_iceberg_table("water.gauges", columns, glue.warehouse)


def check_gauges(glue: Glue, rows: list[list[str]], _local: Path) -> None:
    check_answer(table_rows(glue, "water.gauges"), [[*row, SEAS[row[1]]] for row in rows])
    tasks = glue.pyiceberg().load_table("water.gauges").scan().plan_files()
    partitions = {task.file.partition[0]: task.file.record_count for task in tasks}
    check_answer(partitions, Counter(SEAS[row[1]] for row in rows))


@dataclass(frozen=True)
class Workflow:
    jobs: tuple[str, ...]
    create: Callable[[Glue], None]
    check: Callable[[Glue, list[list[str]], Path], None]
    parameters: tuple[str, ...] = ()


WORKFLOWS = {
    "trees": Workflow(("load", "export"), create_trees, check_trees),
    "gauges": Workflow(
        ("load", "evolve", "overwrite"),
        create_gauges,
        check_gauges,
        ("--job-bookmark-option", "job-bookmark-enable", "--enable-glue-datacatalog"),
    ),
}


def run_workflow(name: str, engine: str, glue: Glue, options: Options) -> Run:
    workflow, landing = WORKFLOWS[name], EXAMPLES / name / f"{name}.csv"
    workflow.create(glue)
    glue.bucket.put(f"landing/{landing.name}", landing.read_text())
    settings = glue.settings("glue_catalog").items()
    conf = [word for key, value in settings for word in ("--conf", f"{key}={value}")]
    variables = glue.bucket.environment | {"AWS_ENDPOINT_URL_GLUE": glue.endpoint}

    def command(job: str, local: Path) -> list[str]:
        if engine == "spark":
            script = ROOT / "bench" / "peers" / "spark_workflows.py"
            return [*short_spark_job(options), *conf, str(script), f"{name}_{job}", str(landing)]
        own = ["--JOB_NAME", job, "--BUCKET", glue.bucket.name, *workflow.parameters]
        script = EXAMPLES / name / f"{job}.py"
        return options.calve_command("run", local, *conf, "--glue-version", "4.0", script, *own)

    with scratch() as local:
        steps = {
            f"{job}.py": Run(measure_apart(command(job, local), local, variables)[0])
            for job in workflow.jobs
        }
        workflow.check(glue, rows_of(landing.read_text()), local)
    return report.in_sequence(steps)


def compare(name: str, options: Options) -> Comparison:
    with (
        scratch() as s3_folder,
        run_s3(s3_folder) as s3,
        scratch() as moto_folder,
        run_moto(moto_folder) as moto,
        StrictProxy(moto, s3.client).serving() as endpoint,
    ):

        def run(engine: str) -> Run:
            reset_moto(moto)
            glue = Glue(endpoint, s3.create(), aws_client("glue", endpoint))
            return run_workflow(name, engine, glue, options)

        title = f"A workflow of {len(WORKFLOWS[name].jobs)} Glue jobs: {name}"
        return take_turns(title, options, PART.engines, run, [TARGET])


PART = Part("workflows", ("calve", "spark"), tuple(WORKFLOWS), compare)

if __name__ == "__main__":
    sys.exit(main(PART, __doc__))
