"""Tells the reports that are about Calve from those that the thread sanitizer cannot judge."""

import re

SEPARATOR = re.compile(r"^={18}$|^ThreadSanitizer: reported \d+ warnings$", re.MULTILINE)
ACCESS_BY_DUCKDB = re.compile(
    r"^  (?:Previous w|W)rite of size .*\n"
    r"    #0 operator (new|delete)\b.*\n"
    r"    #1 .*\(libduckdb\.so\+",
    re.MULTILINE,
)


def split_reports(log: str) -> list[str]:
    return [report for report in SEPARATOR.split(log) if report.strip()]


def is_duckdb_freeing_its_own(report: str) -> bool:
    """DuckDB allocated it on one thread and freed it on another, by a reference count that the
    sanitizer cannot see. A suppression can only name one side, and would hide more.
    """
    return "data race" in report and ACCESS_BY_DUCKDB.findall(report) == ["delete", "new"]
