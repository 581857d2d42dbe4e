import pytest
from django.contrib.auth.models import User

from support.environment.monitoring import read_trace_receiver
from support.monitoring import sweeping
from support.monitoring.workers import Heartbeat
from tests.helpers.desk import browser_of
from tests.helpers.otlp_receiver import OtlpReceiver


@pytest.fixture
def receiver(settings, monkeypatch):
    """Set up as Langfuse's documentation has it."""
    receiver = OtlpReceiver()
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", f"{receiver.url}/api/public/otel")
    monkeypatch.setenv(
        "OTEL_EXPORTER_OTLP_HEADERS", "Authorization=Basic%20cGs6c2s=,x-langfuse-ingestion-version=4"
    )
    settings.TRACE_RECEIVER = read_trace_receiver()
    yield receiver
    receiver.stop()


@pytest.fixture(autouse=True)
def heartbeat(monkeypatch):
    monkeypatch.setattr(sweeping, "heartbeat", fresh := Heartbeat())
    return fresh


@pytest.fixture
def root(db):
    return browser_of(User.objects.create_superuser("root"))
