import pytest


@pytest.fixture
def run_within(calve, tmp_path, monkeypatch):
    """Returns a command's output, and whether it spilled."""
    spill = tmp_path / "spill"
    spill.mkdir()
    monkeypatch.setenv("TMPDIR", str(spill))

    def run(limit, command, *arguments):
        untouched = spill.stat().st_mtime_ns
        output = calve.run(command, f"--memory-limit={limit}", "--threads=2", *arguments).stdout
        assert list(spill.iterdir()) == []
        return output, spill.stat().st_mtime_ns > untouched

    return run
