import pytest

from tests.harness.rest import rest_settings
from tests.reliability.shell import open_shell
from tests.rest.gateway import Gateway
from tests.run.conftest import plain_environment, script  # noqa: F401
from tests.s3.relay import serving


@pytest.fixture
def catalog(rest_server, tmp_path):
    """It has the namespace `db`, and keeps its tables in the folder `lake`."""
    catalog = rest_server.on_disk(tmp_path / "lake")
    assert catalog.send("POST", "/v1/namespaces", b'{"namespace": ["db"]}')[0] == 200
    return catalog


@pytest.fixture
def gateway(catalog):
    with serving(Gateway(catalog)) as gateway:
        yield gateway


@pytest.fixture
def client(calve, gateway):
    """Given the catalog's options, a Calve that goes through the gateway."""
    return lambda options={}: calve.with_settings(rest_settings("lake", gateway.endpoint, options))


@pytest.fixture
def direct(calve, catalog):
    """A session that goes past the gateway."""
    with open_shell(calve.with_settings(rest_settings("lake", catalog.uri))) as shell:
        yield shell
