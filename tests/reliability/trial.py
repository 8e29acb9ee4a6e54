"""Runs one commit again and again from the same start, and judges what each run leaves."""

import contextlib
import os
import re
import subprocess
from collections.abc import Callable, Iterator, Mapping

from tests.harness.answer import Answer
from tests.harness.calve import Calve
from tests.reliability.commits import CSV, SET_UP, Commit
from tests.reliability.shell import ENDED, Shell, open_shell
from tests.reliability.sites import Site
from tests.reliability.switchboard import Call, Operator

UNKNOWN = "COMMIT_STATE_UNKNOWN"
FILES_REMAIN = "EXPIRED_FILES_REMAIN"
NO_TABLE = [Answer(error="TABLE_OR_VIEW_NOT_FOUND")]
METADATA_FILE = "SELECT file FROM db.t.metadata_log_entries ORDER BY timestamp DESC, file DESC"
HISTORY = (
    "SELECT operation, summary['total-records'], summary['total-data-files'], name "
    "FROM {0}.snapshots LEFT JOIN {0}.refs USING (snapshot_id)"
)

type Process = subprocess.Popen[str]


class Checkpoint:
    """The site as it is now."""

    def __init__(self, site: Site, shell: Shell) -> None:
        self._site = site
        self._shell = shell
        self._files = site.files()
        self.tags = site.tags()
        self.pointers = site.pointers()

    def restore(self) -> None:
        pointers = self._site.pointers()
        for table, _ in pointers.items() - self.pointers.items():
            self._shell.run(f"DROP TABLE {table}")
        tags = self._site.tags()
        self._site.delete(sorted(tags.keys() - self.tags.keys()))
        for location, contents in sorted(self._files.items()):
            if location not in tags or tags[location] != self.tags[location]:
                self._site.put(location, contents)
        for table, file in self.pointers.items() - pointers.items():
            self._shell.run(f"CALL system.register_table('{table}', '{file}')")


class Bench:
    """A site with the table of SET_UP. Only `watched` goes through the switchboard."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.csv = site.folder / "landing" / "rows.csv"
        self.csv.parent.mkdir()
        self.csv.write_text(CSV)
        self.shell = site.cleanup.enter_context(open_shell(site.calve))
        self.watched = site.cleanup.enter_context(
            open_shell(site.watched, site.switchboard.environment)
        )
        self.shell.run(*SET_UP)
        # The calls with which a session connects would come in its first run alone.
        with site.switchboard.operated_by(lambda _: None):
            self.watched.run("SHOW NAMESPACES")
        self._start = Checkpoint(site, self.shell)

    @contextlib.contextmanager
    def trial(self, commit: Commit) -> Iterator["Trial"]:
        self.shell.run(*commit.prepare)
        yield Trial(self, commit, Checkpoint(self.site, self.shell))
        self._start.restore()


class Trial:
    """`calls` are those of a run without faults, which also shows what `new` is."""

    def __init__(self, bench: Bench, commit: Commit, start: Checkpoint) -> None:
        self.commit = commit
        self.start = start
        self._bench = bench
        self._site = bench.site
        ids = bench.shell.run("SELECT snapshot_id FROM db.t.snapshots ORDER BY committed_at").rows
        metadata = str(bench.shell.run(METADATA_FILE).rows[0][0])
        self._names = {
            "first": ids[0][0],
            "staged": ids[-1][0],
            "metadata": metadata,
            "folder": metadata.rpartition("/metadata/")[0],
        }
        self.old = self._state()
        # Many runs leave the very same bytes, such as one empty folder, which need one look only.
        self._checked: dict[frozenset[tuple[str, object]], list[Answer]] = {}
        self.calls: list[Call] = []
        answer = self.run(self.calls.append)
        assert answer.error is None, f"{commit.name}: {answer.message}"
        self.new = self._state()
        assert self.new != self.old, f"{commit.name} changes nothing"
        self.created = self._site.tags().keys() - start.tags.keys()
        start.restore()

    def run(self, operator: Operator, on_start: Callable[[Process], None] | None = None) -> Answer:
        """With `on_start`, it runs in a process of its own, which that may arrange to stop."""
        with self._site.switchboard.operated_by(operator):
            answer = self._run_watched(on_start)
        self._site.after_run(on_start is not None)
        return answer

    def _run_watched(self, on_start: Callable[[Process], None] | None) -> Answer:
        calve, environment = self._site.watched, self._site.switchboard.environment
        if not isinstance(self.commit.work, str):
            return self._ingest(calve, environment, on_start)
        if on_start is None:
            return self._bench.watched.answer(self._statement())
        with open_shell(calve, environment) as shell:
            on_start(shell.process)
            return shell.answer(self._statement())

    def judge(self, answer: Answer, *, must_clean_up: bool = False) -> str:
        """Asserts what must hold after any run, and restores the start. Says "old" or "new"."""
        tags = self._site.tags()
        before, after = self.start.tags | self.start.pointers, tags | self._site.pointers()
        changes = frozenset(before.items() ^ after.items())
        is_fresh = changes not in self._checked
        state = self._state() if is_fresh else self._checked[changes]
        self._check_state(state, answer)
        if must_clean_up and state == self.old and answer.error != UNKNOWN:
            assert not (left := self._new_files(tags)), f"it left {left}"
        if is_fresh:
            self._check_aftermath(state)
            self._checked[changes] = state
        if is_fresh or changes:
            self.start.restore()
        return "old" if state == self.old else "new"

    def leftovers(self) -> list[str]:
        return self._new_files(self._site.tags())

    def _new_files(self, tags: Mapping[str, object]) -> list[str]:
        """Folders may stay, and so may a bookmark's record of its input."""
        names = tags.keys() - self.start.tags.keys()
        return [name for name in names if tags[name] and "/_calve/" not in name]

    def _check_state(self, state: list[Answer], answer: Answer) -> None:
        assert state in (self.old, self.new), f"the table is neither old nor new: {state}"
        assert answer.error != "INTERNAL_ERROR"
        if answer.error in (None, FILES_REMAIN):
            assert state == self.new, "an acknowledged commit is missing"
        elif answer.error not in (UNKNOWN, ENDED):
            assert state == self.old, "it reported a failure, and did commit"

    def _check_aftermath(self, state: list[Answer]) -> None:
        """The table is sound, and nothing that was left behind hinders the next try."""
        if state != NO_TABLE:
            result = self._site.calve.attempt("verify", "--threads", "1", self.commit.table)
            assert result.returncode == 0, result.stdout + result.stderr
        if state == self.old or self.commit.is_bookmarked:
            if isinstance(self.commit.work, str):
                again = self._bench.shell.answer(self._statement())
            else:
                again = self._ingest(self._site.calve, {})
            assert again.error is None, f"the next try failed: {again.message}"
            assert self._state() == self.new, "the next try did not give the new table"

    def _state(self) -> list[Answer]:
        rows = self._bench.shell.answer(f"SELECT * FROM {self.commit.table}")
        if rows.error:
            return [rows]
        return [rows.sorted(), self._bench.shell.run(HISTORY.format(self.commit.table)).sorted()]

    def _statement(self) -> str:
        return str(self.commit.work).format(**self._names)

    def _ingest(
        self,
        calve: Calve,
        environment: Mapping[str, str],
        on_start: Callable[[Process], None] | None = None,
    ) -> Answer:
        command = calve.command_line(
            "ingest", "--threads", "1", self._bench.csv, self.commit.table, *self.commit.work
        )
        with subprocess.Popen(
            command, stderr=subprocess.PIPE, text=True, env={**os.environ, **environment}
        ) as process:
            if on_start:
                on_start(process)
            errors = process.communicate()[1]
        if process.returncode == 0:
            return Answer()
        found = re.search(r"^error: \[([\w.]+)]", errors, re.MULTILINE)
        return Answer(error=found[1] if found and process.returncode > 0 else ENDED, message=errors)
