import pytest

from support.environment.services import read_services
from support.orders.models import Order
from support.refunds.models import Reconciliation
from tests.helpers.desk import settle
from tests.helpers.fake_shop import FakeShop
from tests.helpers.fake_stripe import FakeStripe

from .ledger import ago


@pytest.fixture
def connect(desk, settings, monkeypatch):
    """Point the desk at a fake, through the variables that an administrator would set."""
    fakes = []

    def connect(kind):
        fakes.append(fake := kind())
        for name, value in fake.environment.items():
            monkeypatch.setenv(name, value)
        services = read_services(demo=False)
        settings.REFUND_GATEWAY, settings.GATEWAY_OPTIONS = services.gateway, services.gateway_options
        for order in Order.objects.all():
            fake.add_payment(order.payment_ref, 100 * order.total)  # So large that a double would go through.
        Reconciliation.objects.update_or_create({"due_at": ago(days=-1)}, pk=1)
        return fake

    yield connect
    for fake in fakes:
        fake.release()
        settle()
        fake.stop()


@pytest.fixture
def stripe(connect):
    return connect(FakeStripe)


@pytest.fixture(params=[FakeStripe, FakeShop])
def remote(request, connect):
    return connect(request.param)
