import pytest

from agents_app.definitions.models import Provider
from agents_app.runtime.rehearsal import model as rehearsal_model
from support.evals import leases


@pytest.fixture
def rehearsal(desk, settings, monkeypatch):
    """The desk, with no provider, as the demo is."""
    Provider.objects.all().delete()
    settings.DEMO = True
    monkeypatch.setattr(rehearsal_model, "PAUSE_SECONDS", 0)
    return desk


@pytest.fixture
def one_by_one(monkeypatch):
    """So that a scripted model's answers meet the cases in order."""
    monkeypatch.setattr(leases, "CASES_AT_ONCE", 1)
