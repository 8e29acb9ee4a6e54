"""Keys for S3 that the catalog gives out. Calve has none of its own here."""

import itertools
import os
import time

import pytest

from tests.harness.s3 import REGION
from tests.reliability.shell import open_shell
from tests.rest.gateway import api_error
from tests.s3.relay import error, run_relay

CREATE = "CREATE TABLE db.t USING iceberg AS SELECT 1 AS id"
INSERT = "INSERT INTO db.t VALUES (2)"
SELECT = "SELECT id FROM db.t ORDER BY id"
ASK = {"header.X-Iceberg-Access-Delegation": "vended-credentials"}


class Vendor:
    """Gives out keys, each for one table's folder, and guards S3 by them."""

    def __init__(self, store):
        self.store = store
        self.config = {"s3.endpoint": store.endpoint, "client.region": REGION}
        # What it says of their life. They work until `revoke`.
        self.seconds = 3600
        self.folders = {}
        self._numbers = itertools.count(1)

    def keys(self, location):
        number = next(self._numbers)
        self.folders[f"key{number}"] = location.removeprefix("s3:/")
        return {
            "s3.access-key-id": f"key{number}",
            "s3.secret-access-key": "hush-secret",
            "s3.session-token": f"hush-of-key{number}",
            "s3.session-token-expires-at-ms": str(int(1000 * (time.time() + self.seconds))),
        }

    def in_config(self, location):
        return {"config": self.config | self.keys(location)}

    def in_grants(self, location):
        grants = {"s3": self.keys("s3://nowhere"), f"{location}/": self.keys(location)}
        grants[f"{location}/other"] = self.keys("s3://nowhere")
        return self.in_config("s3://nowhere") | {
            "storage-credentials": [{"prefix": at, "config": keys} for at, keys in grants.items()]
        }

    def guard(self, request):
        key = request.signer[0]
        is_whole = request.headers.get("x-amz-security-token") == f"hush-of-{key}"
        # A listing and a bulk delete name only the bucket in their path.
        target = f"{request.path.rstrip('/')}/{request.query.get('prefix', '')}"
        folder = self.folders.get(key, "revoked")
        in_reach = target.startswith(folder) or ("delete" in request.query and target in folder)
        return (self.store.forward if is_whole and in_reach else error(403, "AccessDenied"))(
            request
        )

    def revoke(self):
        self.folders.clear()


@pytest.fixture
def catalog(rest_server, s3):
    catalog = rest_server.on_s3(s3)
    assert catalog.send("POST", "/v1/namespaces", b'{"namespace": ["db"]}')[0] == 200
    return catalog


@pytest.fixture
def vendor(gateway, s3, monkeypatch):
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.delenv(name)
    assert os.environ["AWS_EC2_METADATA_DISABLED"] == "true"
    with run_relay(s3.endpoint) as store:
        vendor = Vendor(store)
        gateway.vend = vendor.in_grants
        yield vendor


def guarded(vendor):
    vendor.store.on("", vendor.guard)


def outlive_keys_after_first_file(vendor):
    """The keys say that they last a second. They are revoked while the data file is written."""
    vendor.seconds = 1

    def outlive(request):
        reply = vendor.store.forward(request)
        time.sleep(1.1)
        vendor.revoke()
        vendor.seconds = 3600
        return reply

    vendor.store.on(r"PUT .*\.parquet", outlive, times=1)
    guarded(vendor)


@pytest.mark.parametrize("place", ["in_config", "in_grants"])
def test_each_table_is_reached_with_its_own_keys(client, gateway, vendor, s3, place):
    gateway.vend = getattr(vendor, place)
    guarded(vendor)
    rows = client(ASK).sql(
        CREATE,
        "CREATE TABLE db.u USING iceberg AS SELECT id + 1 AS id FROM db.t",
        "INSERT INTO db.t SELECT * FROM db.u",
        "DROP TABLE db.u PURGE",
        SELECT,
    )
    assert rows == [{"id": 1}, {"id": 2}]
    assert gateway.requests[-1].headers["x-iceberg-access-delegation"] == "vended-credentials"
    assert s3.keys("lake/db/u/") == []
    assert not [key for key in s3.keys("lake/") if b"hush" in s3.get(key)]


def test_a_later_statement_takes_the_newer_keys(client, vendor):
    guarded(vendor)
    with open_shell(client(ASK)) as shell:
        shell.run(CREATE)
        vendor.revoke()
        assert shell.run(INSERT, SELECT).rows == [["1"], ["2"]]


def test_keys_are_renewed_at_their_endpoint(client, gateway, vendor):
    client(ASK).sql("CREATE TABLE db.t (id INT) USING iceberg")
    vendor.config["client.refresh-credentials-endpoint"] = "v1/namespaces/db/tables/t/credentials"
    outlive_keys_after_first_file(vendor)
    assert client(ASK).sql(INSERT, SELECT) == [{"id": 2}]
    assert gateway.seen("GET .*/t/credentials")


@pytest.mark.parametrize("is_staged", [False, True])
def test_keys_are_renewed_without_an_endpoint(client, vendor, is_staged):
    if not is_staged:
        client(ASK).sql("CREATE TABLE db.t (id INT) USING iceberg")
    outlive_keys_after_first_file(vendor)
    write = CREATE if is_staged else "INSERT INTO db.t VALUES (1)"
    assert client(ASK).sql(write, SELECT) == [{"id": 1}]


def test_keys_that_cannot_be_renewed_fail_the_statement(client, gateway, vendor, catalog):
    client(ASK).sql(CREATE)
    before = catalog.pointers()
    vendor.config["client.refresh-credentials-endpoint"] = "v1/namespaces/db/tables/t/credentials"
    gateway.on("/credentials", lambda _: api_error(403, message="No more keys."))
    outlive_keys_after_first_file(vendor)
    message = client(ASK).sql_fails(INSERT)
    assert "No more keys." in message and "hush" not in message
    assert catalog.pointers() == before


def test_remote_signing_is_refused_by_name(client, gateway, vendor):
    gateway.vend = lambda _: {"config": vendor.config | {"s3.remote-signing-enabled": "true"}}
    assert "does not support remote signing" in client().sql_fails(CREATE)
    assert vendor.store.requests == []
