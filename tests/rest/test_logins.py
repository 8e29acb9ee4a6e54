"""OAuth2, Basic and SigV4, and Amazon S3 Tables."""

import base64
import json
import math
import os
import time
from urllib.parse import parse_qsl, quote

import pytest
from botocore.credentials import Credentials

from tests.reliability.shell import open_shell
from tests.rest.gateway import CLIENT_ID, CLIENT_SECRET, Gateway, api_error
from tests.s3.relay import serving

CREATE = "CREATE TABLE db.t USING iceberg AS SELECT 1 AS id"
INSERT = "INSERT INTO db.t VALUES (2)"
SELECT = "SELECT id FROM db.t ORDER BY id"
CREDENTIAL = {"credential": f"{CLIENT_ID}:{CLIENT_SECRET}"}
KEYS = Credentials("the-access-key", "the-hush-key", "the-hush-session")
ARN = "arn:aws:s3tables:eu-west-3:123456789012:bucket/lake"


@pytest.fixture(autouse=True)
def no_aws_credentials(monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")


@pytest.fixture
def aws_keys(monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", KEYS.access_key)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", KEYS.secret_key)
    monkeypatch.setenv("AWS_SESSION_TOKEN", KEYS.token)


def forms(gateway):
    return [dict(parse_qsl(request.body.decode())) for request in gateway.seen("/tokens")]


def test_a_credential_buys_one_token(client, gateway):
    gateway.tokens = {}
    client(CREDENTIAL | {"scope": "PRINCIPAL_ROLE:ALL", "audience": "lake"}).sql(CREATE, INSERT)
    assert forms(gateway) == [
        {
            "grant_type": "client_credentials",
            "client_id": CLIENT_ID,
            "client_secret": CLIENT_SECRET,
            "scope": "PRINCIPAL_ROLE:ALL",
            "audience": "lake",
        }
    ]


def test_tokens_may_come_from_another_server(client, gateway, catalog):
    with serving(Gateway(catalog)) as provider:
        gateway.tokens = provider.tokens = {}
        client(CREDENTIAL | {"oauth2-server-uri": f"{provider.endpoint}/id/tokens"}).sql(CREATE)
    assert (len(forms(provider)), forms(gateway)) == (1, [])


@pytest.mark.parametrize("status", [401, 419])
def test_a_token_that_expires_at_the_commit_is_replaced(client, gateway, status):
    gateway.tokens, gateway.refusal_status = {}, status

    def expire(request):
        gateway.tokens.clear()
        return gateway.forward(request)

    gateway.on("POST .*/tables/t$", expire, times=1)
    assert client(CREDENTIAL).sql(CREATE, SELECT) == [{"id": 1}]
    assert len(forms(gateway)) == 2


def test_a_token_is_renewed_before_it_is_refused(client, gateway):
    gateway.tokens, gateway.token_seconds = {}, 1
    with open_shell(client(CREDENTIAL)) as shell:
        shell.run("SHOW TABLES IN db")
        time.sleep(0.6)
        old = {f"Bearer {token}" for token in gateway.tokens}
        gateway.reset()
        shell.run("SHOW TABLES IN db")
    assert not old & {request.headers.get("authorization") for request in gateway.requests}


def test_a_web_token_near_its_end_is_exchanged(client, gateway):
    claims = base64.urlsafe_b64encode(json.dumps({"exp": time.time() - 1}).encode()).decode()
    token = f"e30.{claims.rstrip('=')}.signature"
    gateway.tokens = {token: math.inf}
    client({"token": token}).sql(CREATE)
    assert [form["subject_token"] for form in forms(gateway)] == [token]
    assert gateway.requests[-1].headers["authorization"] == "Bearer issued-1"


def test_a_tables_own_token_commits_to_it(client, gateway):
    gateway.tokens = {"of-catalog": math.inf, "of-table": math.inf}
    gateway.vend = lambda _: {"config": {"token": "of-table"}}
    client({"token": "of-catalog"}).sql(CREATE)
    assert gateway.seen("POST .*/t$")[0].headers["authorization"] == "Bearer of-table"
    del gateway.tokens["of-table"]
    assert len(client({"token": "of-catalog"}).sql(INSERT, SELECT)) == 2


def test_basic(client, gateway):
    login = {"rest.auth.basic.username": "me", "rest.auth.basic.password": "a:b"}
    client(login | {"rest.auth.type": "basic"}).sql("SHOW NAMESPACES")
    assert {request.headers["authorization"] for request in gateway.requests} == {"Basic bWU6YTpi"}


@pytest.mark.parametrize(
    "options",
    [
        {"token": "hush-hush"},
        {"credential": f"{CLIENT_ID}:hush & hush"},
        {"header.Authorization": "Bearer hush-hush"},
    ],
)
def test_a_refused_secret_is_not_shown(client, gateway, options):
    # The gateway repeats it in its refusal.
    gateway.tokens = {}
    refusal, settings = client(options).answers(SELECT, "SET")
    assert refusal.error == "CATALOG_REFUSED" and "status 401" in refusal.message
    assert [f"spark.sql.catalog.lake.{next(iter(options))}", "*********(redacted)"] in settings.rows
    assert "hush" not in f"{refusal.message} {settings.rows}"


def test_without_sigv4_no_aws_credentials_are_sought(client, gateway, tmp_path, monkeypatch):
    sought = tmp_path / "sought"
    (tmp_path / "config").write_text(f"[default]\ncredential_process = touch {sought}\n")
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
    client().sql(CREATE)
    assert not sought.exists()
    gateway.reset()
    assert "no AWS credentials" in client({"rest.auth.type": "sigv4"}).sql_fails(SELECT)
    assert sought.exists() and gateway.requests == []


def test_sigv4_signs_paths_queries_and_bodies(client, gateway, aws_keys):
    gateway.signature = ("glue", "eu-west-3", KEYS)
    gateway.prefix, gateway.page_size = "catalogs/1:s3tablescatalog%2Flake", 1
    options = {"rest.sigv4-enabled": "true", "rest.signing-name": "glue", "warehouse": "a b/c"}
    assert "status 403" in client(options | {"rest.signing-region": "us-east-1"}).sql_fails(SELECT)
    rows = client(options | {"rest.signing-region": "eu-west-3"}).sql(
        CREATE,
        CREATE.replace("db.t", "db.`a b冰`"),
        "SHOW TABLES IN db",
        "DROP TABLE db.t",
    )
    assert [row["tableName"] for row in rows] == ["a b冰", "t"]


def test_sigv4_takes_its_own_keys_and_a_token(client, gateway):
    gateway.signature, gateway.tokens = ("execute-api", "eu-west-3", KEYS), {}
    options = {
        "rest.auth.type": "sigv4",
        "client.region": "eu-west-3",
        "rest.access-key-id": KEYS.access_key,
        "rest.secret-access-key": KEYS.secret_key,
        "rest.session-token": KEYS.token,
    }
    assert client(options | CREDENTIAL).sql(CREATE, SELECT) == [{"id": 1}]


@pytest.fixture
def s3_tables(calve, gateway, aws_keys):
    """The gateway has the limits that Amazon documents for its endpoint."""
    gateway.base, gateway.prefix = "/iceberg", quote(ARN, safe="")
    gateway.signature, gateway.hides = ("s3tables", "eu-west-3", KEYS), "views|register"
    refusal = api_error(400, "BadRequestException", "Not supported.")
    gateway.on(r"purgeRequested=false|namespaces/db\.", lambda _: refusal)
    gateway.on(
        "POST .*/tables$",
        lambda call: refusal if json.loads(call.body)["stage-create"] else gateway.forward(call),
    )
    keys = {
        "": "org.apache.iceberg.spark.SparkCatalog",
        ".catalog-impl": "software.amazon.s3tables.iceberg.S3TablesCatalog",
        ".warehouse": ARN,
        ".s3tables.endpoint": gateway.endpoint,
    }
    settings = {f"spark.sql.catalog.tables{key}": value for key, value in keys.items()}
    return calve.with_settings(settings | {"spark.sql.defaultCatalog": "tables"})


def test_s3_tables_are_reached_at_their_rest_endpoint(s3_tables, gateway, catalog):
    rows = s3_tables.sql(
        "CREATE TABLE db.t (id INT) USING iceberg PARTITIONED BY (bucket(4, id))",
        INSERT,
        SELECT,
        "SELECT operation FROM db.t.snapshots",
    )
    assert rows == [{"id": 2}, {"operation": "append"}]
    assert gateway.requests[0].query == {"warehouse": ARN}
    assert catalog.metadata()["partition-specs"][0]["fields"][0]["transform"] == "bucket[4]"
    assert "only with PURGE" in s3_tables.sql_fails("DROP TABLE db.t")
    assert s3_tables.sql("DROP TABLE db.t PURGE", "SHOW TABLES IN db") == []


def test_without_staging_a_create_with_rows_is_refused(s3_tables, catalog, tmp_path):
    assert "Run CREATE TABLE first" in s3_tables.sql_fails(CREATE)
    assert catalog.pointers() == {} and not (tmp_path / "lake").exists()


def test_s3_tables_need_a_buckets_arn(s3_tables):
    wrong = s3_tables.with_settings({"spark.sql.catalog.tables.warehouse": "s3://lake"})
    assert "must be like arn:aws:s3tables:" in wrong.sql_fails(SELECT)
