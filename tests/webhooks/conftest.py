import pytest
from django.core.cache import cache

from .receiver import Receiver


@pytest.fixture
def receive(desk, admin_client):
    """Starts a receiver, and adds its endpoint in the admin."""
    receivers = []

    def receive(*events, **form):
        receivers.append(Receiver())
        return receivers[-1].subscribe(admin_client, *events, **form)

    yield receive
    cache.clear()
    for receiver in receivers:
        receiver.stop()
