import pytest

from tests.sanitizers.reports import is_duckdb_freeing_its_own, split_reports

FREE = "#0 operator delete(void*) (libtsan.so.2+0x1)\n    #1 Free <null> ({}+0x2)"
NEW = "#0 operator new(unsigned long) (libtsan.so.2+0x3)\n    #1 Make <null> ({}+0x4)"
COPY = "#0 memcpy (libtsan.so.2+0x5)\n    #1 Copy <null> ({}+0x6)"
DUCKDB = "libduckdb.so"


def race(later, earlier, kind="data race"):
    return (
        f"==================\nWARNING: ThreadSanitizer: {kind} (pid=1)\n"
        f"  Write of size 8 at 0x10 by main thread:\n    {later}\n\n"
        f"  Previous write of size 8 at 0x10 by thread T1:\n    {earlier}\n==================\n"
    )


@pytest.mark.parametrize(
    "other",
    [
        race(FREE.format("calve"), NEW.format(DUCKDB)),
        race(FREE.format(DUCKDB), NEW.format("calve")),
        race(FREE.format(DUCKDB), COPY.format(DUCKDB)),
        race(FREE.format(DUCKDB), FREE.format(DUCKDB)),
        race(FREE.format(DUCKDB), NEW.format(DUCKDB), kind="heap-use-after-free"),
        "==1==ERROR: AddressSanitizer: heap-buffer-overflow\n",
    ],
)
def test_only_what_duckdb_both_made_and_freed_is_set_aside(other):
    own = race(FREE.format(DUCKDB), NEW.format(DUCKDB))
    reports = split_reports(f"{own}{other}ThreadSanitizer: reported 2 warnings\n")
    assert [is_duckdb_freeing_its_own(report) for report in reports] == [True, False]
