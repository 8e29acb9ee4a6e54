"""The kinds of target. Each is judged within one comparison, if the engines that it needs ran."""

from collections.abc import Callable, Iterator, Sequence

from bench.report import (
    TITLES,
    Comparison,
    Verdict,
    duration,
    megabytes,
    output_bytes,
    peak_bytes,
    wall_seconds,
)

NATIVE_PEERS = ("sail", "pyiceberg", "duckdb", "polars")

type Target = Callable[[Comparison], Iterator[Verdict]]


def _ran(comparison: Comparison, *engines: str) -> bool:
    return all(engine in comparison.runs for engine in engines)


def _unsettled(comparison: Comparison, engines: Sequence[str], target: str) -> Iterator[Verdict]:
    """A peer that failed does not hand Calve the target."""
    if _ran(comparison, "calve") and any(engine in comparison.failures for engine in engines):
        yield Verdict("no peer's run to compare with", met=False, target=target)


def faster(times: float, *peers: str, called: str = "") -> Target:
    """Than the fastest of these peers."""
    rival = called or TITLES[peers[0]]
    target = f"ahead of {rival}" if times == 1 else f"{times:g} times as fast as {rival}"

    def judge(comparison: Comparison) -> Iterator[Verdict]:
        runs = comparison.runs
        walls = {peer: wall_seconds(runs[peer]) for peer in peers if _ran(comparison, peer)}
        if not walls:
            yield from _unsettled(comparison, peers, target)
        elif _ran(comparison, "calve"):
            fastest = min(walls, key=walls.__getitem__)
            ratio = walls[fastest] / wall_seconds(runs["calve"])
            yield Verdict(f"{ratio:.2f} times as fast as {TITLES[fastest]}", ratio >= times, target)

    return judge


def time_within(times: float, base: str, what: str, of: str = "calve", work: int = 1) -> Target:
    """`of` does `work` times as much as `base`. `what` names the base's time."""
    target = f"within {times:g} times {what}"

    def judge(comparison: Comparison) -> Iterator[Verdict]:
        if _ran(comparison, of, base):
            ratio = wall_seconds(comparison.runs[of]) / work / wall_seconds(comparison.runs[base])
            yield Verdict(f"{ratio:.2f} times {what}", ratio <= times, target)
        else:
            yield from _unsettled(comparison, [base], target)

    return judge


def extra_time_within(seconds: float, base: str, what: str, of: str) -> Target:
    def judge(comparison: Comparison) -> Iterator[Verdict]:
        extra = wall_seconds(comparison.runs[of]) - wall_seconds(comparison.runs[base])
        text = f"{duration(abs(extra))} {'more' if extra >= 0 else 'less'} than {what}"
        yield Verdict(text, extra <= seconds, f"at most {seconds:g} s more")

    return judge


def memory_within(size: int) -> Target:
    def judge(comparison: Comparison) -> Iterator[Verdict]:
        if _ran(comparison, "calve"):
            peak = peak_bytes(comparison.runs["calve"])
            yield Verdict(f"{megabytes(peak)} of memory", peak <= size, megabytes(size))

    return judge


def memory_ratio_within(times: float, base: str, of: str) -> Target:
    def judge(comparison: Comparison) -> Iterator[Verdict]:
        ratio = peak_bytes(comparison.runs[of]) / peak_bytes(comparison.runs[base])
        target = f"the same memory, within {times:g} times"
        yield Verdict(f"{ratio:.2f} times the memory", ratio <= times, target)

    return judge


def size_within(times: float, peer: str) -> Target:
    def judge(comparison: Comparison) -> Iterator[Verdict]:
        if _ran(comparison, "calve", peer):
            ratio = output_bytes(comparison.runs["calve"]) / output_bytes(comparison.runs[peer])
            text = f"{ratio:.2f} times the size of {TITLES[peer]}'s files"
            yield Verdict(text, ratio <= times, f"within {times:g} times their size")

    return judge


def one_file_each(partitions: int) -> Target:
    def judge(comparison: Comparison) -> Iterator[Verdict]:
        if _ran(comparison, "calve"):
            files = max(run.output_files for run in comparison.runs["calve"])
            text = f"{files:,} files in {partitions:,} partitions"
            yield Verdict(text, files == partitions, "one file per partition")

    return judge
