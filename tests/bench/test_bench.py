"""The benchmark's own judgement: it must notice wrong answers, and report what it measured."""

import http.client
import http.server
import threading
import time
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from bench import page, results, targets, tpch
from bench.checksum import checksum
from bench.delay_proxy import delaying
from bench.generate import generate
from bench.measure import RunFailed, Usage
from bench.part import Options, check_answer, take_turns
from bench.report import Run
from tests.harness.calve import BINARY

OPTIONS = Options(
    engines=("calve", "duckdb", "spark"),
    scale=1,
    repeats=3,
    patience=15,
    threads=2,
    calve=BINARY,
    prepare=False,
)
SECONDS = {"calve": 8, "duckdb": 10, "spark": 100}


def run(engine):
    return Run(Usage(SECONDS[engine], 1, 1000))


def compare(run_engine=run):
    goals = [targets.faster(2, "duckdb", "spark"), targets.faster(10, "spark")]
    return take_turns("Work <1>", OPTIONS, OPTIONS.engines, run_engine, goals)


def test_engines_take_turns_and_only_peers_run_out_of_patience():
    turns = []
    comparison = compare(lambda engine: turns.append(engine) or run(engine))
    assert turns == ["calve", "duckdb", "spark", "calve", "duckdb", "calve"]
    assert [(verdict.text, verdict.met) for verdict in comparison.verdicts] == [
        ("1.25 times as fast as DuckDB", False),
        ("12.50 times as fast as Spark", True),
    ]


def wrong_in(wrong):
    return lambda engine: check_answer(engine == wrong, False) or run(engine)


def test_a_peers_wrong_answer_wins_no_target():
    comparison = compare(wrong_in("spark"))
    assert comparison.failures == {"spark": "gave a wrong answer"}
    assert [verdict.met for verdict in comparison.verdicts] == [False, False]


def test_calves_wrong_answer_stops_the_part():
    with pytest.raises(RunFailed, match="wrong answer"):
        compare(wrong_in("calve"))


@pytest.mark.parametrize("mode", ["copy-on-write", "merge-on-read"])
def test_the_checksum_sees_one_changed_value_in_a_table(calve, tmp_path_factory, mode):
    csv = tmp_path_factory.mktemp("bench") / "reviews.csv"
    generate("reviews", 500, csv)
    calve.run("ingest", csv, "db.t")
    calve.sql(f"ALTER TABLE db.t SET TBLPROPERTIES ('write.update.mode' = '{mode}')")
    calve.sql("UPDATE db.t SET stars = stars + 1 WHERE review_id = 7")
    assert checksum("reviews", calve.warehouse) != checksum("reviews", csv)
    calve.sql("UPDATE db.t SET stars = stars - 1 WHERE review_id = 7")
    assert checksum("reviews", calve.warehouse) == checksum("reviews", csv)


def test_tpch_rows_may_differ_only_in_order_and_past_six_places():
    tpch.check_rows([["a", "0.333333"], ["b", "2.00"]], [["b", "2"], ["a", "0.3333333333"]])
    for wrong in ([["a", "0.33334"]], [["b", "0.333333"]], [["a"]], []):
        with pytest.raises(RunFailed):
            tpch.check_rows(wrong, [["a", "0.333333"]])


def test_the_page_shows_each_comparisons_latest_result(tmp_path):
    markdown, saved = tmp_path / "page.md", tmp_path / "saved"
    regions = ("summary", "loads.employee", "loads.reviews", "tpch.tpch")
    markdown.write_text("".join(f"<!-- {name} -->\n### Kept\n<!-- /{name} -->" for name in regions))
    saved.mkdir()

    def publish(key, year, title):
        conditions = results.Conditions(f"{year}-01-01", "a machine", False, 0.5, 2)
        result = results.Result(conditions, replace(compare(), title=title))
        results.write(saved / "only.json", {key: result})
        page.publish(markdown, saved)

    publish("tpch.tpch", 2002, "Queries <2>")
    publish("loads.employee", 2001, "Old load")
    publish("loads.employee", 2003, "New load")
    publish("tpch.tpch", 2000, "Stale queries")

    text = markdown.read_text()
    assert [line for line in text.splitlines() if line.startswith("###")] == [
        "### New load (not full size)",
        "### Kept",
        "### Queries <2> (not full size)",
    ]
    assert "| New load (not full size) | 2 times as fast as DuckDB |" in text
    assert "yet: `loads.lineitem`, `loads.reviews`," in text
    assert "| Spark | 1 | 100 s |" in text
    labels = [node.text for node in ElementTree.parse(markdown.with_suffix(".svg")).iter()]
    assert {"Queries <2> (not full size)", "8.00 s"} <= set(labels)


class Echo(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_PUT(self):
        if length := self.headers["Content-Length"]:
            body = self.rfile.read(int(length))
        else:
            body = b"".join(iter(self.rfile.readline, b"\r\n"))
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def test_the_proxy_delays_every_request_of_a_connection():
    large = b"\r\n\r\n" * 700_000
    exchanges = [(large, large), (iter([b"abc"]), b"3\r\nabc\r\n0\r\n"), (b"last", b"last")]
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Echo) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with delaying(server.server_port, 0.1) as endpoint:
            connection = http.client.HTTPConnection(endpoint.removeprefix("http://"), timeout=60)
            for sent, echoed in exchanges:
                start = time.monotonic()
                connection.request("PUT", "/", sent)
                assert connection.getresponse().read() == echoed
                assert time.monotonic() - start >= 0.1
            connection.close()
        server.shutdown()
