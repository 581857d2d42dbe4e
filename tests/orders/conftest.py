import io

import pytest
from django.core.management import CommandError, call_command

from support.conversations.models import Customer
from support.orders.models import Order


@pytest.fixture
def run_import(db, tmp_path, monkeypatch):
    """Import these bytes with the command, and return what it printed."""
    # The test database is ready; asking again would read every migration for each import.
    monkeypatch.setattr("support.ops.command.prepare_database", lambda: None)

    def run(content, *options):
        (path := tmp_path / "orders.csv").write_bytes(content)
        call_command("orders", "import", str(path), *options, stdout=(output := io.StringIO()))
        return output.getvalue()

    return run


@pytest.fixture
def refusal(run_import):
    """Import bytes that must be refused with nothing changed, and return the message."""

    def stored():
        return [list(model.objects.order_by("pk").values()) for model in (Order, Customer)]

    def run(content):
        before = stored()
        with pytest.raises(CommandError, match=r"Nothing was imported from orders\.csv") as refused:
            run_import(content)
        assert stored() == before
        return str(refused.value)

    return run


@pytest.fixture
def imported(run_import):
    """Import bytes, and return one field of every order."""

    def run(content, field):
        run_import(content)
        return list(Order.objects.order_by("number").values_list(field, flat=True))

    return run
