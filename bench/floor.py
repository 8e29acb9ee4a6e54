"""The least that a load could take: reading the file, and compressing the pages that it becomes."""

import time
from collections.abc import Iterator
from pathlib import Path

import zstandard
from pyarrow import parquet

from bench.inputs import read_through
from bench.measure import Usage
from bench.report import Run


def pages_of(path: Path) -> Iterator[bytes]:
    """As they were before compression. Each is one zstd frame, after a short header."""
    footer = parquet.read_metadata(path)
    with path.open("rb") as file:
        for group in map(footer.row_group, range(footer.num_row_groups)):
            for chunk in map(group.column, range(group.num_columns)):
                file.seek(chunk.dictionary_page_offset or chunk.data_page_offset)
                stored = file.read(chunk.total_compressed_size)
                pages = list(_frames(stored))
                saved = sum(len(page) - size for page, size in pages)
                if len(stored) + saved != chunk.total_uncompressed_size:
                    raise SystemExit(f"Not every page of {chunk.path_in_schema} was found")
                yield from (page for page, _ in pages)


def _frames(stored: bytes) -> Iterator[tuple[bytes, int]]:
    """Each one's contents, and its compressed size."""
    while (start := stored.find(zstandard.FRAME_HEADER)) >= 0:
        reader = zstandard.ZstdDecompressor().decompressobj()
        page = reader.decompress(stored[start:])
        yield page, len(stored) - start - len(reader.unused_data)
        stored = reader.unused_data


def measure_floor(csv: Path, pages: list[bytes], threads: int) -> Run:
    """Its wall time is its CPU time, shared evenly among the threads."""
    compressor = zstandard.ZstdCompressor(level=1)
    start = time.thread_time()
    read_through(csv)
    size = sum(len(compressor.compress(page)) for page in pages)
    seconds = time.thread_time() - start
    return Run(Usage(seconds / threads, seconds, 0), size)
