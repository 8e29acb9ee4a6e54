"""Real MySQL and PostgreSQL servers on loopback, from the environment that `make test` creates."""

import contextlib
import itertools
import os
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tests.harness.servers import (
    HOST,
    START_SECONDS,
    free_port,
    make_certificates,
    prepare,
    program,
    running,
)

PASSWORD = "calve-s3cret"

_database_numbers = itertools.count(1)


@dataclass(frozen=True)
class Database:
    """One database of a running server, as its administrator sees it."""

    scheme: str  # "mysql" or "postgresql"
    port: int
    user: str
    password: str
    name: str
    # The authority of the server's certificate, which names 127.0.0.1 and not localhost.
    authority: Path
    server_pid: int

    @property
    def url(self) -> str:
        return f"jdbc:{self.scheme}://{HOST}:{self.port}/{self.name}"

    @property
    def options(self) -> dict[str, str]:
        """For `spark.read.format("jdbc").options(...)`, which also needs a table or a query."""
        return {"url": self.url, "user": self.user, "password": self.password}

    def create(self, name: str | None = None) -> "Database":
        """A new, empty database on the same server."""
        name = name or f"db{next(_database_numbers)}"
        self.sql(f"CREATE DATABASE {name}")
        return replace(self, name=name)

    def sql(self, script: str) -> list[list[str]]:
        """Runs statements in the server's own client, and returns the rows that it prints."""
        result = self.attempt(script)
        assert result.returncode == 0, result.stderr
        return [line.split("\t") for line in result.stdout.splitlines()]

    def attempt(self, script: str) -> subprocess.CompletedProcess[str]:
        if self.scheme == "mysql":
            command = [program("mysql"), "--no-defaults", "--batch", "--skip-column-names"]
            command += ["--default-character-set=utf8mb4", "--local-infile", f"--user={self.user}"]
            command += ["--get-server-public-key"]
        else:
            command = [program("psql"), "--no-psqlrc", "--quiet", "--no-align", "--tuples-only"]
            command += ["--field-separator=\t", "--set=ON_ERROR_STOP=1", f"--username={self.user}"]
        return subprocess.run(
            [*command, f"--host={HOST}", f"--port={self.port}", self.name],
            input=script,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | {"MYSQL_PWD": self.password, "PGPASSWORD": self.password},
            check=False,
        )


@contextlib.contextmanager
def run_mysql(
    folder: Path, port: int | None = None, password: str = PASSWORD, flags: Sequence[str] = ()
) -> Iterator[Database]:
    """Runs a server whose files are in `folder`. Its user is `root`, and its time zone UTC."""
    port = port or free_port()
    authority = make_certificates(folder)
    command = [
        *(program("mysqld"), "--no-defaults", f"--datadir={folder}/data", f"--tmpdir={folder}"),
        *("--innodb-redo-log-capacity=16M", "--innodb-flush-method=nosync", "--skip-log-bin"),
        *("--innodb-doublewrite=OFF", "--innodb-use-native-aio=OFF"),
        *(["--user=root"] if os.geteuid() == 0 else []),
    ]
    if not (folder / "data").exists():
        prepare([*command, "--initialize-insecure"])
    (folder / "init.sql").write_text(f"ALTER USER root@localhost IDENTIFIED BY '{password}';\n")
    command += [
        *(f"--bind-address={HOST}", f"--port={port}", "--socket=mysql.sock", "--mysqlx=OFF"),
        *(f"--ssl-cert={folder}/server.crt", f"--ssl-key={folder}/server.key"),
        *(f"--ssl-ca={authority}", f"--init-file={folder}/init.sql", "--local-infile"),
        *("--default-time-zone=+00:00", "--performance-schema=OFF"),
        *("--character-set-server=utf8mb4", *flags),
    ]
    with running(command, folder, signal.SIGKILL) as process:
        server = Database("mysql", port, "root", password, "mysql", authority, process.pid)
        yield _wait_for(server, process, folder)


@contextlib.contextmanager
def run_postgres(
    folder: Path, port: int | None = None, password: str = PASSWORD
) -> Iterator[Database]:
    """Runs a server whose files are in `folder`. Its user is `postgres`, and its time zone UTC."""
    port = port or free_port()
    authority = make_certificates(folder)
    (folder / "password").write_text(password)
    create = [
        *(*_without_root(), program("initdb"), f"--pgdata={folder}/data", "--no-sync"),
        *("--username=postgres", f"--pwfile={folder}/password", "--auth=scram-sha-256"),
        *("--encoding=UTF8", "--no-locale"),
    ]
    if not (folder / "data").exists():
        prepare(create)
    settings = {
        "fsync": "off",
        "listen_addresses": HOST,
        "port": port,
        "ssl": "on",
        "ssl_cert_file": folder / "server.crt",
        "ssl_key_file": folder / "server.key",
        "timezone": "UTC",
        "unix_socket_directories": "",
    }
    command = [*_without_root(), program("postgres"), "-D", f"{folder}/data"]
    command += [f"--{key}={value}" for key, value in settings.items()]
    # Unlike SIGKILL, this also ends the server's children and frees its shared memory.
    with running(command, folder, signal.SIGQUIT) as process:
        server = Database(
            "postgresql", port, "postgres", password, "postgres", authority, process.pid
        )
        yield _wait_for(server, process, folder)


def _without_root() -> list[str]:
    """PostgreSQL refuses to run as root, and another user cannot reach a cache in root's home."""
    if os.geteuid() != 0:
        return []
    return [
        *("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"),
        *("--securebits=+no_setuid_fixup", "--inh-caps=+dac_override"),
        "--ambient-caps=+dac_override",
    ]


def _wait_for(server: Database, process: subprocess.Popen[bytes], folder: Path) -> Database:
    deadline = time.monotonic() + START_SECONDS
    while server.attempt("SELECT 1").returncode != 0:
        is_starting = process.poll() is None and time.monotonic() < deadline
        assert is_starting, f"the server did not start:\n{(folder / 'server.log').read_text()}"
        time.sleep(0.1)
    return server
