"""Writes the tables and the chart of docs/benchmark.md, from each comparison's latest result.

The results on the page are kept beside it, so a part that was not run again keeps its figures.
Each comparison has a region of its own, which stays as it is while there is no result for it.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bench import chart, report, results
from bench.all import PARTS
from bench.inputs import ROOT
from bench.report import Comparison
from bench.results import Result

PAGE = ROOT / "docs" / "benchmark.md"
KEYS = [f"{part.name}.{workload}" for part in PARTS.values() for workload in part.workloads]


def labelled(result: Result) -> Comparison:
    """Its title says if it was not taken at full scale on an idle machine."""
    conditions, comparison = result.conditions, result.comparison
    caveats = ["not full size"] * (conditions.scale != 1) + ["busy machine"] * conditions.busy
    title = f"{comparison.title} ({', '.join(caveats)})" if caveats else comparison.title
    return replace(comparison, title=title)


def summary(shown: Sequence[Result], missing: Sequence[str]) -> str:
    rows = []
    for result in shown:
        work = labelled(result).title
        for verdict in result.comparison.verdicts:
            rows.append([work, verdict.target, verdict.text, "yes" if verdict.met else "**no**"])
            work = ""
    met = sum(row[-1] == "yes" for row in rows)
    machines = {
        f"{each.conditions.machine}, with {each.conditions.threads} threads" for each in shown
    }
    lead = f"Calve meets {met} of these {len(rows)} targets, on {'; '.join(sorted(machines))}."
    blocks = [lead, report.markdown_table(["Work", "Target", "Reached", "Met"], rows, "")]
    if missing:
        names = ", ".join(f"`{key}`" for key in missing)
        blocks.append(f"These have not been run against their targets yet: {names}.")
    return "\n\n".join(blocks)


def with_region(page: str, name: str, text: str) -> str:
    before, opening, rest = page.partition(f"<!-- {name} -->")
    _, closing, after = rest.partition(f"<!-- /{name} -->")
    if not closing:
        raise SystemExit(f"The page lacks <!-- {name} --> or <!-- /{name} -->")
    return f"{before}{opening}\n{text}\n{closing}{after}"


def publish(page: Path, saved: Path) -> None:
    kept = page.with_suffix(".json")
    latest = results.latest(*([kept] if kept.exists() else []), *saved.glob("*.json"))
    ordered = {key: latest[key] for key in KEYS if key in latest}
    if not ordered:
        raise SystemExit(f"There are no results in {saved}: run `make bench` first")
    shown, missing = list(ordered.values()), [key for key in KEYS if key not in latest]
    text = with_region(page.read_text(encoding="utf-8"), "summary", summary(shown, missing))
    for key, result in ordered.items():
        text = with_region(text, key, report.section(labelled(result)))
    page.write_text(text, encoding="utf-8")
    caption = "Median wall time: shorter is faster. Each panel has its own scale."
    drawing = chart.draw([labelled(result) for result in shown], caption)
    page.with_suffix(".svg").write_text(drawing, encoding="utf-8")
    results.write(kept, ordered)


if __name__ == "__main__":
    argparse.ArgumentParser(prog="python -m bench.page", description=__doc__).parse_args()
    publish(PAGE, results.SAVED)
