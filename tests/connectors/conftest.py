import pytest

from tests.helpers.back_end import BackEnd


@pytest.fixture
def shop():
    back_end = BackEnd()
    yield back_end
    back_end.stop()


other_shop = pytest.fixture(shop.__wrapped__, name="other_shop")
