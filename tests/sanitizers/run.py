"""Runs tests against a build with sanitizers, and fails on any report. See `make sanitize`.

Reports go to files, because many tests expect the program to fail and would hide one.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.sanitizers.reports import is_duckdb_freeing_its_own, split_reports

HERE = Path(__file__).resolve().parent
# Each reaches code that the others do not.
DEFAULT_TESTS = [
    "tests/sql_suite",
    "tests/dataframe_suite",
    "tests/ingest",
    "tests/export",
    "tests/sink",
    "tests/scan",
    "tests/rows",
    "tests/session/test_stored_rows.py",
    "tests/maintenance",
    "tests/connect",
    "tests/databases",
    "tests/s3",
]
SELECTION = "not spark and not bounds_memory"


def main(build: Path, processes: int, tests: list[str]) -> int:
    reports = build / "reports"
    shutil.rmtree(reports, ignore_errors=True)
    reports.mkdir()
    log = f"log_path={reports}/report"
    environment = os.environ | {
        "CALVE_BINARY": str(build / "bin" / "calve"),
        "CALVE_BUILD": str(build),
        "ASAN_OPTIONS": f"{log}:handle_sigill=1:handle_abort=1",
        "TSAN_OPTIONS": f"{log}:exitcode=0:suppressions={HERE / 'thread.supp'}",
    }
    commands: list[list[str | Path]] = [[test] for test in sorted(build.glob("tests/*_test"))]
    workers = ["--numprocesses", "2", "--dist", "loadfile"] if processes > 1 else []
    selection = SELECTION + (" and not recurses_deeply" if build.name == "build-thread" else "")
    commands.append(["pytest", "--quiet", *workers, "-m", selection, *(tests or DEFAULT_TESTS)])
    failures = sum(subprocess.call(command, env=environment) != 0 for command in commands)
    logs = (path.read_text(errors="replace") for path in sorted(reports.iterdir()))
    written = [report for text in logs for report in split_reports(text)]
    found = [report for report in written if not is_duckdb_freeing_its_own(report)]
    for report in found[:3]:
        print(report[:6000])
    print(f"{len(written) - len(found)} reports set aside, of DuckDB freeing its own memory")
    print(f"{len(found)} reports in {reports}; {failures} of {len(commands)} test programs failed")
    return 1 if found or failures else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), int(sys.argv[2]), sys.argv[3:]))
