"""Each peer's whole program. A load is `python -m bench.peers.NAME WORKLOAD CSV OUTPUT THREADS`.

CSV and the folder OUTPUT may be on S3. A column's name may follow, to partition by its days. Each
program imports only its own engine, because imports count towards its time.
"""

import sys
from dataclasses import dataclass

from bench.workloads import WORKLOADS, ColumnType


@dataclass(frozen=True)
class Job:
    columns: dict[str, ColumnType]
    csv: str
    output: str
    threads: int
    day: str = ""

    @staticmethod
    def from_arguments() -> "Job":
        workload, csv, output, threads, *day = sys.argv[1:]
        return Job(WORKLOADS[workload].columns, csv, output, int(threads), *day)

    @property
    def schema(self) -> str:
        return ", ".join(f"{name} {kind}" for name, kind in self.columns.items())


def as_url(location: object) -> str:
    return str(location) if "://" in str(location) else f"file://{location}"
