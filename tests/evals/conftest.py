import pytest

from support.evals import leases


@pytest.fixture
def one_by_one(monkeypatch):
    """So that a scripted model's answers meet the cases in order."""
    monkeypatch.setattr(leases, "CASES_AT_ONCE", 1)
