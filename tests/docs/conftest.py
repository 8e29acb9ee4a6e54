import pytest

from tests.docs.manual import ORDERS, Manual


@pytest.fixture
def manual(tmp_path):
    manual = Manual(tmp_path)
    manual.put("orders.csv", ORDERS)
    return manual


@pytest.fixture
def on_s3(manual, s3):
    manual.stand_ins[r"s3://"] = s3.url()
    return manual
