import pytest

from tests.harness.calve import Calve
from tests.harness.ray_cluster import run_ray
from tests.on_ray.twins import Twins


@pytest.fixture(scope="package")
def cluster():
    with run_ray(workers=2) as running:
        yield running


@pytest.fixture
def twins(cluster, s3, monkeypatch, tmp_path):
    """Two warehouses on S3, of which Ray's tasks write one."""
    monkeypatch.chdir(tmp_path)
    for name in ("PYSPARK_DRIVER_PYTHON", "SPARK_HOME", "SPARK_CONF_DIR"):
        monkeypatch.delenv(name, raising=False)
    for name, value in cluster.environment.items():
        monkeypatch.setenv(name, value)
    return Twins(Calve(s3.url("alone")), Calve(s3.url("spread")), cluster.address)
