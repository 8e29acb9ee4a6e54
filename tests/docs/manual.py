"""Runs the manual's own examples, in a folder that stands for the reader's."""

import gzip
import os
import re
import subprocess
import textwrap
from dataclasses import dataclass, field
from pathlib import Path

from tests.harness.calve import BINARY, ROOT, TIMEOUT_SECONDS

BLOCK = re.compile(r"^```\w*\n(.*?)^```|(?<=\n\n)((?:    [^\n]*\n)+)", re.MULTILINE | re.DOTALL)
ORDERS = """id,region,customer,status,day,at,ordered_at,price,quantity,total
1,north,Ann,draft,2019-05-01,2019-05-01 10:00:00,2019-05-01 10:00:00,60.5,2,121
2,south,Bo,open,2024-05-02,2024-05-02 11:00:00,2024-05-02 11:00:00,7.5,1,7.5
"""
PRELUDE = """
import functools
from pyspark.sql import DataFrame, SparkSession, functions as F
spark = SparkSession.builder.getOrCreate()
"""


@dataclass
class Manual:
    """An example is named by its page and by text that only it has."""

    folder: Path
    # The manual's hosts, buckets and ids, as patterns, and what takes their place.
    stand_ins: dict[str, str] = field(default_factory=dict)

    def example(self, page: str, mark: str) -> str:
        text = (ROOT / "docs" / f"{page}.md").read_text()
        (block,) = [block for block in map("".join, BLOCK.findall(text)) if mark in block]
        for pattern, replacement in self.stand_ins.items():
            block = re.sub(pattern, replacement, block)
        return textwrap.dedent(block)

    def put(self, name: str, text: str) -> None:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())

    def shell(self, script: str) -> str:
        result = subprocess.run(
            ["sh", "-ec", script],
            cwd=self.folder,
            env=os.environ | {"PATH": f"{BINARY.parent}:{os.environ['PATH']}"},
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
        assert result.returncode == 0, f"{script}\n{result.stderr}"
        return result.stdout

    def sql(self, statements: str, flags: str = "") -> str:
        """What they print, as CSV."""
        self.put("statements.sql", statements)
        return self.shell(f"calve sql --format csv {flags} -f statements.sql")

    def count(self, table: str, flags: str = "") -> int:
        return int(self.sql(f"SELECT count(*) FROM {table}", flags).split()[-1])

    def job(self, *parts: str) -> str:
        self.put("example.py", "\n".join([PRELUDE, *parts]))
        return self.shell("calve run example.py")
