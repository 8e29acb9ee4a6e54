"""Writes a workload's CSV file: `python -m bench.generate WORKLOAD ROWS PATH`."""

import itertools
import random
import sys
from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path

import polars as pl

from bench.workloads import WORKLOADS

BATCH_ROWS = 250_000
ROW = pl.col("row")


class Draws:
    """Independent, uniform draws for each row. They depend only on its number."""

    def __init__(self) -> None:
        self._seeds = itertools.count(1)

    def integer(self, lowest: int, highest: int) -> pl.Expr:
        return (ROW.hash(next(self._seeds)) % (highest - lowest + 1)).cast(pl.Int64) + lowest

    def choice(self, options: Sequence[str]) -> pl.Expr:
        return pl.lit(pl.Series(options)).gather(self.integer(0, len(options) - 1))

    def one_in(self, count: int) -> pl.Expr:
        return self.integer(1, count) == 1

    def day(self, first: date, count: int) -> pl.Expr:
        return (pl.lit(first).cast(pl.Int32) + self.integer(0, count - 1)).cast(pl.Date)

    def money(self, lowest_cents: int, highest_cents: int, step: int = 1) -> pl.Expr:
        cents = self.integer(lowest_cents // step, highest_cents // step) * step
        return pl.format("{}.{}", cents // 100, (cents % 100).cast(pl.String).str.zfill(2))


def vocabulary(size: int) -> list[str]:
    """Words of eight letters, or one time in ten seven, most from a set of ten."""
    source = random.Random(size)
    return [
        source.choice("abcdefghijklmnopqrstuvwxyz")
        + "".join(source.choices("etaoinsrlm", k=6 if source.random() < 0.1 else 7))
        for _ in range(size)
    ]


def employee(draw: Draws) -> list[pl.Expr]:
    given_names = vocabulary(5_000)
    first = draw.choice(given_names)
    last = draw.choice(vocabulary(80_000))
    phone = draw.integer(200, 999), draw.integer(100, 999), draw.integer(1000, 9999)
    return [
        ROW.cast(pl.String).str.zfill(10),
        first.str.to_titlecase(),
        pl.when(draw.one_in(3)).then(draw.choice(given_names).str.to_titlecase()),
        last.str.to_titlecase(),
        pl.lit(None, pl.String),
        draw.choice(["M", "F"]),
        draw.choice(["E", "D", "F", "J"]),
        pl.format("{}-{}-{}", *phone),
        pl.format("{}.{}@example.com", first, last),
        pl.format("{}{}", last, draw.integer(0, 99)),
        draw.integer(1_000_000_000, 1_000_499_999),
        draw.day(date(2000, 1, 1), 9_000).dt.strftime("%Y%m%d"),
        pl.lit("99991231"),
    ]


def lineitem(draw: Draws) -> list[pl.Expr]:
    words = vocabulary(200)
    # The comma makes the field quoted.
    separator = pl.when(draw.one_in(8)).then(pl.lit(", ")).otherwise(pl.lit(" "))
    comment = draw.choice(words[:60]), separator, draw.choice(words), draw.choice(words)
    return [
        ROW // 4 + 1,
        draw.integer(1, 200_000),
        draw.integer(1, 10_000),
        ROW % 4 + 1,
        draw.money(100, 5_000, step=100),
        draw.money(90_000, 10_489_999),
        draw.money(0, 10),
        draw.money(0, 8),
        draw.choice(["A", "N", "R"]),
        draw.choice(["O", "F"]),
        draw.day(date(1992, 1, 2), 2_526),
        draw.day(date(1992, 1, 31), 2_466),
        draw.day(date(1992, 1, 3), 2_554),
        draw.choice(["COLLECT COD", "DELIVER IN PERSON", "NONE", "TAKE BACK RETURN"]),
        draw.choice(["AIR", "FOB", "MAIL", "RAIL", "REG AIR", "SHIP", "TRUCK"]),
        pl.format("{}{}{} {}", *comment),
    ]


def phrases(size: int) -> list[str]:
    """Words in Latin letters with accents, in Cyrillic and in Japanese: 1 to 3 bytes a letter."""
    source = random.Random(size)
    alphabets = ("etaoinsrléèüñø", "оеаинтсрвлкм", "のにはをたがでてとし日本人大年")
    return [
        "".join(source.choices(source.choice(alphabets), k=source.randint(3, 7)))
        for _ in range(size)
    ]


def reviews(draw: Draws) -> list[pl.Expr]:
    words, names = phrases(3_000), phrases(20_000)
    body = [draw.choice(words) for _ in range(7)]
    return [
        ROW + 1,
        pl.format("{}, {}", draw.choice(names), draw.choice(words[:500])),
        pl.format("{}, {}", draw.choice(words[:40]), draw.choice(words[40:45])),
        draw.integer(1, 5),
        draw.money(100, 99_999),
        draw.day(date(2015, 1, 1), 3_650),
        pl.format('"{}" {}', draw.choice(words), draw.choice(words)),
        pl.format('{} {}, "{} {}", {} {} "{}" {}', *body, draw.choice(["👍", "🙂", "⭐", "…"])),
    ]


GENERATORS: dict[str, Callable[[Draws], list[pl.Expr]]] = {
    "employee": employee,
    "lineitem": lineitem,
    "reviews": reviews,
}


def generate(workload: str, rows: int, path: Path) -> None:
    columns = dict(zip(WORKLOADS[workload].columns, GENERATORS[workload](Draws()), strict=True))
    partial = path.with_suffix(".partial")
    with partial.open("wb") as file:
        for start in range(0, rows, BATCH_ROWS):
            numbers = pl.select(row=pl.int_range(start, min(start + BATCH_ROWS, rows)))
            numbers.select(**columns).write_csv(file, include_header=start == 0)
    partial.replace(path)


if __name__ == "__main__":
    generate(sys.argv[1], int(sys.argv[2]), Path(sys.argv[3]))
