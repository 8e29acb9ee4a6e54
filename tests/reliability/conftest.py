import pytest

from tests.reliability.scale import IS_FULL, SITE_NAMES
from tests.reliability.sites import open_site
from tests.reliability.trial import Bench

collect_ignore = [] if IS_FULL else ["test_races_with_spark.py"]


@pytest.fixture(params=SITE_NAMES)
def site_name(request):
    return request.param


@pytest.fixture
def site(site_name, request, tmp_path):
    with open_site(site_name, request, tmp_path / "site") as site:
        yield site


@pytest.fixture
def watched_site(site):
    with site.switchboard.watching_disk(site.folder):
        yield site


@pytest.fixture
def bench(watched_site):
    return Bench(watched_site)
