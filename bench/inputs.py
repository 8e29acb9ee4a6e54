"""The benchmark's files, tables and checksums, each made once and kept."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# As in the Makefile.
CACHE = Path(
    os.environ.get("CALVE_CACHE")
    or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "calve"
)
FOLDER = CACHE / "bench"


def module(name: str, *arguments: object) -> list[str]:
    return [sys.executable, "-m", f"bench.{name}", *map(str, arguments)]


def checksum(workload: str, path: Path, *flags: str) -> str:
    return subprocess.check_output(module("checksum", workload, path, *flags), text=True).strip()


def input_file(workload: str, rows: int) -> Path:
    """Named after the generator's source too, so that an edit gives a new file."""
    version = zlib.crc32((ROOT / "bench" / "generate.py").read_bytes())
    path = FOLDER / f"{workload}-{rows}-{version:08x}.csv"
    if not path.exists():
        print(f"Generating {path}", file=sys.stderr)
        path.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(module("generate", workload, rows, path), check=True)
    return path


def prepared(name: str, make: Callable[[Path], object]) -> Path:
    """A folder that `make` has filled. It is made in place, since tables hold absolute paths."""
    folder = FOLDER / name
    if not (folder / ".ready").exists():
        print(f"Preparing {folder}", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        make(folder)
        (folder / ".ready").touch()
    return folder


def remembered(name: str, compute: Callable[[], str]) -> str:
    folder = prepared(name, lambda folder: (folder / "answer").write_text(compute()))
    return (folder / "answer").read_text()


def read_through(*paths: Path) -> None:
    """Brings files into the page cache."""
    block = bytearray(1 << 20)
    for path in paths:
        with path.open("rb", buffering=0) as file:
            while file.readinto(block):
                pass


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    """Beside the inputs, because the system's temporary folder may be in memory."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=FOLDER) as name:
        yield Path(name)
