"""Loads a CSV file from S3 into a table on S3, with 20 ms added to each request and without."""

import sys
from pathlib import Path
from urllib.parse import urlsplit

from pyiceberg.table import StaticTable

from bench import targets
from bench.delay_proxy import delaying
from bench.inputs import module, scratch
from bench.measure import measure_apart
from bench.part import Options, Part, main, take_turns
from bench.report import Comparison, Run
from bench.source import scaled_source
from tests.harness.s3 import Bucket, run_s3
from tests.harness.settings import hadoop_catalog_settings

DELAY_SECONDS = 0.02
PEERS = ("sail", "pyiceberg", "polars")
TARGET = targets.time_within(1.3, "calve", "the time without the delay", of="calve-delayed")


def fetch_output(bucket: Bucket, folder: Path) -> None:
    """Moves the files that were committed, or all if there is no table, out of the bucket."""
    keys = bucket.keys("output/")
    locations = [bucket.url(key) for key in keys if key.endswith(".parquet")]
    if versions := [key for key in keys if key.endswith(".metadata.json")]:
        table = StaticTable.from_metadata(bucket.url(max(versions)), bucket.properties)
        locations = [task.file.file_path for task in table.scan().plan_files()]
    for number, location in enumerate(locations):
        key = location.removeprefix(bucket.url())
        bucket.client.download_file(bucket.name, key, str(folder / f"{number}.parquet"))


def compare(workload: str, options: Options) -> Comparison:
    source = scaled_source(workload, options)

    def command(engine: str, bucket: Bucket, local: Path) -> list[str]:
        csv, output = bucket.url("rows.csv"), bucket.url("output")
        if engine in PEERS:
            return module(f"peers.{engine}_load", workload, csv, output, options.threads)
        settings = hadoop_catalog_settings("lake", output).items()
        flags = [word for key, value in settings for word in ("--conf", f"{key}={value}")]
        return options.calve_command("ingest", local, *flags, csv, "lake.db.t")

    with scratch() as folder, run_s3(folder) as bucket:
        bucket.client.upload_file(str(source.csv), bucket.name, "rows.csv")
        port = int(urlsplit(bucket.endpoint).netloc.partition(":")[2])

        def run(engine: str) -> Run:
            for key in bucket.keys("output/"):
                bucket.client.delete_object(Bucket=bucket.name, Key=key)
            delay = 0 if engine == "calve" else DELAY_SECONDS
            with scratch() as local, delaying(port, delay) as endpoint:
                variables = {"AWS_ENDPOINT_URL": endpoint, "AWS_ENDPOINT_URL_S3": endpoint}
                variables = bucket.environment | variables | {"AWS_ALLOW_HTTP": "true"}
                usage, _ = measure_apart(command(engine, bucket, local), environment=variables)
                fetch_output(bucket, local)
                return source.checked(usage, local)

        engines = ("calve", "calve-delayed", *PEERS)
        comparison = take_turns(f"CSV through S3: {source}", options, engines, run, [TARGET])
    comparison.notes.append("Only the row named Calve has no delay.")
    return comparison


PART = Part("s3", ("calve", *PEERS), ("lineitem",), compare, scaled_source)

if __name__ == "__main__":
    sys.exit(main(PART, __doc__))
