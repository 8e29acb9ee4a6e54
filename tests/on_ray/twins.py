"""The same commands in one process and on Ray."""

import csv
import io
import random
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.harness.calve import Calve, Result

TASK_BYTES = 40_000
NOTES = ["plain", "a, b", 'say "no"', "two\nlines", "ends\n", '\n7,x,2024-01-01,"row"\n', "é\r\n,"]


@dataclass(frozen=True)
class Twins:
    alone: Calve
    spread: Calve
    address: str

    def flags(self, task_bytes: int = TASK_BYTES) -> list[str]:
        return ["--ray", self.address, "--conf", f"calve.ray.task-bytes={task_bytes}"]

    def run(self, command: str, *arguments: str | Path) -> tuple[Result, Result]:
        """In an argument, SIDE stands for `alone` or `spread`."""
        alone, spread = (
            [str(argument).replace("SIDE", side) for argument in arguments]
            for side in ("alone", "spread")
        )
        return self.alone.run(command, *alone), self.spread.run(command, *self.flags(), *spread)

    def same_rows(self, query: str) -> list[dict[str, Any]]:
        """Both warehouses are read by one process."""
        rows = sorted(self.spread.sql(query), key=repr)
        assert rows == sorted(self.alone.sql(query), key=repr)
        return rows


def count_tasks(result: Result) -> int:
    found = re.search(r"^Ray ran ([\d,]+) task", result.stderr, re.MULTILINE)
    return int(found[1].replace(",", "")) if found else 0


def warnings_of(result: Result) -> list[str]:
    return [line for line in result.stderr.splitlines() if line.startswith("warning: ")]


def make_orders(count: int, first: int = 0) -> list[dict[str, Any]]:
    """Most notes need quotes, and some look like rows."""
    chance = random.Random(first)
    return [
        {
            "id": number,
            "region": chance.choice(["north", "south", "east"]),
            "day": f"2024-03-{chance.randint(1, 28):02}",
            "note": chance.choice(NOTES),
        }
        for number in range(first, first + count)
    ]


def as_csv(rows: list[dict[str, Any]], line_end: str = "\n") -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator=line_end)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def by_id(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return sorted(rows, key=lambda row: row["id"])
