import functools
import ssl
from uuid import uuid4

import httpx2
import pytest

from support.refunds.gateways.base import Payout
from tests.helpers.fake_shop import FakeShop
from tests.helpers.fake_stripe import FakeStripe


@pytest.fixture(autouse=True)
def _no_certificates(monkeypatch):
    """Loading them would take longer than most of these tests, which speak plain HTTP."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    monkeypatch.setattr(httpx2, "Client", functools.partial(httpx2.Client, verify=context))


@pytest.fixture(params=[FakeStripe, FakeShop])
def fake(request):
    fake = request.param()
    fake.add_payment("pi_1", 10000)
    yield fake
    fake.stop()


@pytest.fixture
def gateway(fake):
    return fake.gateway()


@pytest.fixture
def payout():
    return Payout(uuid4(), 2550, "USD", "A-1", "pi_1")
