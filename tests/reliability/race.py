"""Writers that append to, merge into, compact and expire one table, and a model of its rows."""

import contextlib
import itertools
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol

from tests.harness.answer import Answer
from tests.harness.calve import Calve
from tests.reliability.commits import MERGE_ON_READ
from tests.reliability.shell import Shell, open_shell
from tests.reliability.sites import SITES

ROLES = ["append"] * 8 + ["merge"] * 4 + ["compact"] * 2 + ["expire"] * 2
MOST_TRIES = 200
# Expiry that keeps so little deletes files that a running statement has yet to read.
LOST_RACE = ("COMMIT_CONFLICT", "PATH_NOT_FOUND", "EXPIRED_FILES_REMAIN")
STATEMENTS = {
    "append": "INSERT INTO db.t VALUES ({id}, 'appended', 0)",
    # It counts in a row that other writers share, and adds a row of its own.
    "merge": "MERGE INTO db.t t USING (SELECT {shared} AS id UNION ALL SELECT {id}) s "
    "ON t.id = s.id AND t.part = 'merged' WHEN MATCHED THEN UPDATE SET n = n + 1 "
    "WHEN NOT MATCHED THEN INSERT (id, part, n) VALUES (s.id, 'merged', 0)",
    "compact": "CALL system.rewrite_data_files('db.t', options => map('rewrite-all', 'true'))",
    "expire": "CALL system.expire_snapshots('db.t', TIMESTAMP '2999-01-01 00:00:00', {kept})",
}


class Writer(Protocol):
    def answer(self, statement: str) -> Answer: ...


class Reader(Protocol):
    def sql(self, *statements: str) -> list[dict[str, Any]]: ...


class Race:
    def __init__(self, calve: Calve, site_name: str, snapshots_kept: int) -> None:
        self.tally: Counter[str] = Counter()
        self._calve = calve
        self._kept = snapshots_kept
        # Each row's `n`, by what was acknowledged.
        self._expected = {0: 0, 1: 0}
        self._ids = itertools.count(2)
        self._lock = threading.Lock()
        # The sites take turns at the two modes.
        mode = f"TBLPROPERTIES ({MERGE_ON_READ})" if list(SITES).index(site_name) % 2 else ""
        calve.sql(
            "CREATE NAMESPACE db",
            "CREATE TABLE db.t (id INT, part STRING, n INT) USING iceberg "
            f"PARTITIONED BY (part) {mode}",
            "INSERT INTO db.t VALUES (0, 'merged', 0), (1, 'merged', 0)",
        )

    def attempt(self, writer: Writer, role: str, label: str = "") -> Answer:
        row = next(self._ids)
        answer = writer.answer(STATEMENTS[role].format(id=row, shared=row % 2, kept=self._kept))
        with self._lock:
            self.tally[f"{label}{role} {'lost' if answer.error else 'done'}"] += 1
            if answer.error is None and role in ("append", "merge"):
                self._expected[row] = 0
                self._expected[row % 2] += role == "merge"
        return answer

    @contextlib.contextmanager
    def running(self, roles: Sequence[str], goes_on: Callable[[str, int], bool]) -> Iterator[None]:
        """One process for each role. `goes_on` is told the role, and the rounds that it has had."""
        with contextlib.ExitStack() as stack, ThreadPoolExecutor(len(roles)) as pool:
            shells = [stack.enter_context(open_shell(self._calve)) for _ in roles]
            for shell in shells:
                shell.run("SELECT count(*) FROM db.t")
            writers = [
                pool.submit(self._work, shell, role, goes_on)
                for shell, role in zip(shells, roles, strict=True)
            ]
            yield
            for writer in writers:
                writer.result()

    def check(self, reader: Reader) -> None:
        rows = reader.sql("SELECT id, n FROM db.t ORDER BY id")
        assert [(row["id"], row["n"]) for row in rows] == sorted(self._expected.items())
        self._calve.run("verify", "db.t")

    def _work(self, shell: Shell, role: str, goes_on: Callable[[str, int], bool]) -> None:
        for rounds in itertools.count():
            if not goes_on(role, rounds):
                return
            tries = 1
            while (answer := self.attempt(shell, role)).error:
                assert role != "append" and answer.error in LOST_RACE, f"{role}: {answer}"
                assert (tries := tries + 1) < MOST_TRIES, f"{role} never got through: {answer}"
