"""The latest result of each comparison, as JSON."""

import json
import os
import platform
import time
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from bench.inputs import FOLDER
from bench.measure import Usage
from bench.report import Comparison, Run, Verdict

VERSION = 1
SAVED = FOLDER / "results"


@dataclass(frozen=True)
class Conditions:
    time: str
    machine: str
    # Whether other work was using the cores when the comparison began.
    busy: bool
    scale: float
    threads: int

    @staticmethod
    def now(scale: float, threads: int) -> "Conditions":
        moment = datetime.now(UTC).isoformat(timespec="seconds")
        return Conditions(moment, _machine(), _is_busy(), scale, threads)


@dataclass(frozen=True)
class Result:
    conditions: Conditions
    comparison: Comparison


def _machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    model = models[0] if models else platform.machine()
    return f"{len(os.sched_getaffinity(0))} cores ({model}) and {memory:.0f} GiB"


def _is_busy() -> bool:
    def ticks() -> tuple[int, int]:
        counts = [int(word) for word in Path("/proc/stat").read_text().split()[1:9]]
        user, nice, system = counts[:3]
        return user + nice + system, sum(counts)

    working_before, all_before = ticks()
    time.sleep(0.3)
    working, total = ticks()
    return working - working_before > (total - all_before) / 3


def write(path: Path, results: dict[str, Result]) -> None:
    """One line for each, with times to the microsecond."""
    lines = [
        f"{json.dumps(key)}: {json.dumps(_rounded(asdict(result)), ensure_ascii=False)}"
        for key, result in results.items()
    ]
    body = ",\n".join(lines)
    path.write_text(f'{{"version": {VERSION}, "results": {{\n{body}\n}}}}\n', encoding="utf-8")


def _rounded(value: object) -> object:
    return json.loads(json.dumps(value), parse_float=lambda text: round(float(text), 6))


def read(path: Path) -> dict[str, Result]:
    content = json.loads(path.read_text(encoding="utf-8"))
    if content["version"] != VERSION:
        raise SystemExit(f"{path} has version {content['version']}, and not {VERSION}")
    return {
        key: Result(Conditions(**result["conditions"]), _comparison(result["comparison"]))
        for key, result in content["results"].items()
    }


def _comparison(fields: dict[str, Any]) -> Comparison:
    runs = {
        engine: [Run(**run | {"usage": Usage(**run["usage"])}) for run in engine_runs]
        for engine, engine_runs in fields["runs"].items()
    }
    verdicts = [Verdict(**verdict) for verdict in fields["verdicts"]]
    return Comparison(**fields | {"runs": runs, "verdicts": verdicts})


def save(key: str, result: Result) -> None:
    SAVED.mkdir(parents=True, exist_ok=True)
    write(SAVED / f"{key}.json", {key: result})


def latest(*paths: Path) -> dict[str, Result]:
    found = [item for path in paths for item in read(path).items()]
    return dict(sorted(found, key=lambda item: item[1].conditions.time))
