"""Checks that each folder under src/ includes only the folders below it."""

import re
from pathlib import Path

# A folder may also use whatever the folders that it names may use.
MAY_USE = {
    "common": [],
    "storage": ["common"],
    "iceberg": ["storage"],
    "catalog": ["iceberg", "sources"],
    "plan": ["common"],
    "sql": ["plan"],
    "analyzer": ["plan", "sql"],
    "formats": ["storage"],
    "sources": ["storage", "plan"],
    "exec": ["catalog", "analyzer", "formats", "sources"],
    "session": ["exec"],
    "connect": ["session"],
    "cli": ["connect"],
}

INCLUDE = re.compile(r'^#include ["<]([^">]+)[">]', re.MULTILINE)


def allowed_folders(folder: str) -> set[str]:
    return {folder}.union(*(allowed_folders(below) for below in MAY_USE[folder]))


def uses_duckdb(header: Path) -> bool:
    return any(name.startswith("duckdb") for name in INCLUDE.findall(header.read_text()))


def find_violations(source_root: Path) -> list[str]:
    violations = []
    for path in sorted([*source_root.rglob("*.h"), *source_root.rglob("*.cc")]):
        folder = path.relative_to(source_root).parts[0]
        if folder not in MAY_USE:
            violations.append(f"{path}: add {folder}/ to MAY_USE in {Path(__file__).name}")
            continue
        for name in INCLUDE.findall(path.read_text()):
            target = name.split("/")[0]
            if target in MAY_USE and target not in allowed_folders(folder):
                violations.append(f"{path}: {folder}/ may not include {name}")
            elif folder != "exec" and (
                name.startswith("duckdb") or (target == "exec" and uses_duckdb(source_root / name))
            ):
                violations.append(f"{path}: only exec/ may include DuckDB, as {name} does")
    return violations
