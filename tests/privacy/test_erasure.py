import json
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.db import connection, models

from support.approvals.actions import decide
from support.connectors.models import Change
from support.conversations.models import Conversation, Customer, Event
from support.conversations.revisions import redact_message
from support.core.errors import Conflict
from support.evals.models import Run
from support.orders.models import Order
from support.photos.models import StoredFile
from support.privacy import rules, scrubbing
from support.privacy.erasing import erase_customer
from support.privacy.models import Scrub
from support.privacy.sweeping import wake_due_deletions
from support.refunds.balance import refundable
from support.refunds.models import Refund
from support.turns.models import Turn
from tests.helpers.admin import page_of, submit
from tests.helpers.desk import add_order, browser_of, everything_stored, settle
from tests.helpers.provider import answer
from tests.refunds.ledger import REJECT, reasons, request

from .planted import MARKER, plant


def is_in_the_files(monkeypatch):
    """After the next sweep."""
    monkeypatch.setattr(scrubbing, "_not_before", 0)
    wake_due_deletions()
    settle()
    database = Path(connection.settings_dict["NAME"])
    files = database.parent.glob(f"{database.name}*") if connection.vendor == "sqlite" else []
    return any(MARKER.encode() in file.read_bytes().lower() for file in files)


def goes_with_a_conversation(model):
    keys = [field for field in model._meta.fields if field.is_relation]
    parents = [key.related_model for key in keys if key.remote_field.on_delete is models.CASCADE]
    return model is Conversation or any(map(goes_with_a_conversation, parents))


def test_every_table_has_an_erasure_rule():
    tables = {each._meta.label for each in apps.get_models(include_auto_created=True) if not each._meta.proxy}
    assert tables - {*rules.DELETED, *rules.TREATED, *rules.IMPERSONAL} == set()
    assert all(goes_with_a_conversation(apps.get_model(label)) for label in rules.DELETED)
    for model in map(apps.get_model, tables.intersection(rules.IMPERSONAL)):
        assert not {Conversation, Customer, Event} & {field.related_model for field in model._meta.fields}


def test_r3_a_customer_is_exported_whole_and_then_erased_everywhere(desk, monkeypatch):
    (customer, chat), (other_chat, _) = plant(desk), desk.request_refund(5)
    root, path = (
        browser_of(User.objects.create_superuser("root")),
        f"/admin/conversations/customer/{customer.pk}",
    )
    Event.objects.filter(kind__in=["note", "refund"]).update(author="olga")
    Change.objects.update(request={"url": "http://erp.internal/"})
    submit(root, customer, name="Dr Quokka", context="tier = quokka")
    assert f"{path}/erase/" in root.get(page_of(customer)).text

    export = ZipFile(BytesIO(root.post(f"{path}/export/").getvalue()))
    files = {name: export.read(name) for name in export.namelist()}
    about, text = json.loads(files["customer.json"]), b"".join(files.values()).decode(errors="replace")
    assert (about["customer"]["name"], len(about["as_a_guest"])) == ("Dr Quokka", 2)
    assert [order["total"] for order in about["orders"]] == ["1000.00", "1000.00"]
    assert bytes(StoredFile.objects.get().content) in files.values()
    for held in (
        "(private note):\nQuokka again",
        "Rude to",
        "new quokka",
        "Quokka!",
        "Quokka Road",
        "example.net",
    ):
        assert held in text
    assert ('"amount": "700.00"' in text, "ORD-1" in text) == (True, False)
    assert ("olga" in text, "erp.internal" in text) == (False, False)

    ledger = Refund.objects.order_by("pk").values_list(
        "pk", "order", "amount", "status", "approval__decided_by"
    )
    before, kept = list(ledger), Event.objects.filter(conversation=other_chat.id).count()
    assert is_in_the_files(monkeypatch) == (connection.vendor == "sqlite")
    assert "Ms Quokka" not in root.post(f"{path}/erase/").text  # Without the tick, nothing happens.
    assert "has been erased" in root.post(f"{path}/erase/", {"is_sure": "on"}, follow=True).text

    assert MARKER not in everything_stored().lower()
    assert not is_in_the_files(monkeypatch)
    assert (StoredFile.objects.count(), Scrub.objects.count()) == (0, 0)
    assert (list(ledger.all()), Event.objects.count()) == (before, kept)
    order = Order.objects.get(number="Q-1")
    assert refundable(order, order.refunds.all()) == 600_00
    assert desk.connect(chat.id).until("error")["code"] == "unauthorized"
    decided = Refund.objects.get(amount=700_00)
    for page in (
        *(page_of(row) for row in (decided, decided.conversation, order.customer, Run.objects.get())),
        *("/console/ledger/", f"/console/approvals/done/{decided.pk}/", "/console/inbox/resolved/"),
    ):
        assert root.get(page).status_code == 200, page

    add_order(Customer.objects.create(external_id="quokka-7"), "Q-9")
    assert "automatic refunds in 30 days to $600.00" in reasons(request(desk, 200, "Q-9"))[0]


def test_erasure_waits_for_money_in_flight_and_ends_a_running_turn(desk, capsys):
    waiting = request(desk, 800)
    with pytest.raises(Conflict, match="not finished"):
        erase_customer(desk.cleo, by=None)
    decide(waiting.approval, REJECT, by=desk.olga)
    with pytest.raises(CommandError, match=r"conversations: 1.*add --yes"):
        call_command("customers", "erase", "cleo")

    guest = Customer.objects.create()
    for customer, named in ((desk.cleo, ["cleo"]), (guest, [str(guest.pk), "--guest"])):
        chat, pause = desk.chat(customer=customer), desk.model.pause()
        desk.model.will(answer(pause, "Hello, Quokka."))
        chat.send("I am Quokka")
        pause.wait_until_reached()
        call_command("customers", "erase", *named, "--yes")
        pause.release()
        settle()
        assert (MARKER in everything_stored().lower(), Turn.objects.count()) == (False, 0)
    assert ("cleo" in everything_stored().lower(), Customer.objects.contains(guest)) == (False, False)


def test_r3_a_redacted_message_leaves_sqlites_files_once_no_reader_is_in_the_way(desk, monkeypatch):
    chat = desk.chat()
    desk.model.will("Hello.")
    chat.ask("I am Quokka")
    settle()
    reader = connection.copy()
    if connection.vendor == "sqlite":
        reader.cursor().execute("BEGIN").execute("SELECT count(*) FROM conversations_event")
    redact_message(chat.id, 1, by=desk.remy)
    assert is_in_the_files(monkeypatch) == (connection.vendor == "sqlite")
    reader.close()
    assert not is_in_the_files(monkeypatch)
