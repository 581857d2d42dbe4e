import gzip
import hashlib
import signal
from datetime import UTC, datetime, time
from decimal import Decimal

import pytest
from django.core.management import CommandError
from django.db import connection
from django.db.models import F, JSONField, Value
from django.test import override_settings

from agents_app.definitions.models import Provider, Release
from agents_app.definitions.secrets import encrypt
from support.accounts.models import AuditEntry
from support.backup import progress, restoring
from support.backup.columns import is_known
from support.backup.making import make_backup
from support.backup.schema import applied_migrations, known_migrations, migrate_to, migration_graph, tables_at
from support.canary.models import Canary
from support.conversations.models import Conversation, Customer, Tag
from support.desk.models import DeskSettings
from support.orders.models import Order
from support.refunds.models import Refund
from support.review.models import SearchText
from support.webhooks.models import Delivery
from tests.helpers.desk import browser_of
from tests.helpers.provider import refund
from tests.privacy.planted import plant
from tests.refunds.ledger import request

from .installs import command, empty_the_install, every_row, the_other_database

# The first four are changed by a restore on purpose. PostgreSQL sorts a search's tokens.
DIFFERENT = (
    *("accounts.AuditEntry", "refunds.RefundSettings", "webhooks.Delivery", "sessions.Session"),
    "review.SearchText",
)


def add_awkward_values(desk):
    Provider.objects.update(encrypted_key=encrypt("sk-hidden"), input_price=Decimal("0.1234"))
    moment = datetime(2026, 3, 29, 1, 2, 3, 120000, UTC)
    Order.objects.filter(number="ORD-9").update(
        total=2**63 - 1, placed_at=moment, eta=moment.date(), items="\\N\t退款\r\n\\u0000 😀\u2028"
    )
    Customer.objects.filter(external_id="nick").update(context={"n": 2**70, "x": 0.1, "s": "\\u0000 😀"})
    release = Release.objects.get()
    Canary.objects.create(release=release, baseline=release, final_tallies=Value(None, JSONField()))
    DeskSettings.objects.create(pk=1).hours.create(weekday=0, opens=time(9), closes=time(17, 0, 0, 5))
    Tag.objects.create(name="vip").conversations.set(Conversation.objects.all())
    gone = Customer.objects.create()
    Customer.objects.filter(pk=gone.pk).delete()
    return gone.pk


def test_a_backup_made_while_chats_go_on_comes_back_whole_by_way_of_the_other_database(
    desk, postgres, settings, tmp_path, monkeypatch
):
    plant(desk)
    last_customer, chat, first = add_awkward_values(desk), desk.chat("refunds"), tmp_path / "first.backup"
    Conversation.objects.update(announced_through=F("last_seq"))  # Or the restore would.
    session = browser_of(desk.olga).session.session_key
    before, audited, reports = every_row(*DIFFERENT), list(AuditEntry.objects.order_by("pk").values()), []
    searched = {text.pk: (text.folded, set(text.tokens.split())) for text in SearchText.objects.all()}

    def chat_meanwhile(line):
        reports.append(line)
        if len(reports) % 20 == 1:
            desk.model.will(refund("ORD-1", 1), "Done.")
            assert chat.ask(f"Part {len(reports)} is broken") == ["Done."]

    monkeypatch.setattr(progress, "EVERY_SECONDS", 0)
    made = make_backup(first, chat_meanwhile)
    assert reports[-1] == f"{made.rows:,} of {made.rows:,} rows"
    assert Refund.objects.filter(conversation=chat.id).count() >= 2
    assert (first.stat().st_mode & 0o777, list(tmp_path.iterdir())) == (0o600, [first])
    for secret in (settings.SECRET_KEY, "sk-hidden", session):
        assert secret.encode() not in gzip.decompress(first.read_bytes())

    with the_other_database(postgres, tmp_path), override_settings(SECRET_KEY="another"):
        assert "cannot open the secrets of: provider “main”" in command("restore", first)
        command("backup", tmp_path / "second.backup")

    desk.close()
    empty_the_install()
    assert "cannot open" not in command("restore", tmp_path / "second.backup")
    assert every_row(*DIFFERENT) == before
    assert list(AuditEntry.objects.order_by("pk").values())[: len(audited)] == audited
    assert {text.pk: (text.folded, set(text.tokens.split())) for text in SearchText.objects.all()} == searched
    assert Canary.objects.filter(final_tallies__isnull=False).exists()
    assert Order.objects.filter(placed_at=datetime(2026, 3, 29, 1, 2, 3, 120000, UTC)).exists()
    assert Customer.objects.create().pk == last_customer + 1
    assert [(row.state, row.due_at) for row in Delivery.objects.all()] == [("failed", None)] * 2
    desk.model.will("Welcome back.")
    assert desk.connect(chat.id).ask("Hello again") == ["Welcome back."]


def test_every_table_and_column_is_covered_and_every_migration_can_run_within_a_restore(db):
    tables = tables_at(known_migrations())
    assert set(connection.introspection.table_names()) - set(tables) == {
        "django_migrations",
        "django_session",
    }
    assert [field for model in tables.values() for field in model._meta.fields if not is_known(field)] == []
    for migration in migration_graph().nodes.values():
        assert migration.atomic, migration
        assert all(operation.reversible for operation in migration.operations), migration


def test_a_backup_of_an_earlier_release_is_migrated_forward(desk, tmp_path):
    flagged, graph, path = request(desk, 800), migration_graph(), tmp_path / "old.backup"
    later = graph.backwards_plan(("refunds", "0005_restore_and_erasure"))
    try:
        migrate_to(known_migrations().difference(later))
        command("backup", path)
    finally:
        migrate_to(known_migrations())
    assert b"is_restored" not in gzip.decompress(path.read_bytes())
    empty_the_install()
    command("restore", path)
    assert applied_migrations() == known_migrations()
    assert list(Refund.objects.values_list("pk", "amount", "is_restored")) == [(flagged.pk, 800_00, True)]


def rewritten(packed, old, new):
    """With a checksum that fits."""
    lines = b"".join(gzip.decompress(packed).splitlines(True)[:-1])
    assert old in lines
    lines = lines.replace(old, new, 1) if old else lines + new
    return gzip.compress(lines + b'{"sha256":"%b"}\n' % hashlib.sha256(lines).hexdigest().encode(), 1)


def test_a_restore_that_is_refused_or_stopped_leaves_nothing(desk, tmp_path, monkeypatch):
    path, text = tmp_path / "a.backup", "a\0b" if connection.vendor == "sqlite" else "ab"
    Customer.objects.filter(external_id="nick").update(name=text)
    command("backup", path)
    whole = path.read_bytes()
    with pytest.raises(CommandError, match="already holds data"):
        command("restore", path)
    (notes := tmp_path / "notes.txt").write_text("Mine")
    with pytest.raises(CommandError, match="is not a backup, so it is left alone"):
        command("backup", notes)
    empty_the_install()
    empty = every_row()
    for content, message in (
        (b"Mine", "is not a Switchboard backup"),
        (whole[: len(whole) // 2], "cut short"),
        (gzip.compress(gzip.decompress(whole).replace(b"Cleo", b"Cloe")), "checksum is wrong"),
        (rewritten(whole, b'backup":1', b'backup":2'), "newer release"),
        (rewritten(whole, b'"migrations":[', b'"migrations":[["refunds","9999_later"],'), "newer release"),
        (rewritten(whole, b'"table":"orders_order"', b'"table":"django_migrations"'), "has a table that"),
        (rewritten(whole, b'"tracking_number","eta"', b'"tracking","eta"'), "columns of orders_order"),
        (rewritten(whole, b"", b'{"file":"../a.jpg","content":""}\n'), "name that Switchboard never gives"),
    ):
        path.write_bytes(content)
        with pytest.raises(CommandError, match=f"{message}.* Nothing was restored."):
            command("restore", path)
    path.write_bytes(whole)
    with monkeypatch.context() as patch:
        patch.setattr(restoring, "audit_backup", lambda *_: signal.raise_signal(signal.SIGINT))
        with pytest.raises(CommandError, match="Stopped"):
            command("restore", path)
    assert every_row() == empty

    command("restore", path)
    assert Customer.objects.get(external_id="nick").name == text
    empty_the_install()
    path.write_bytes(rewritten(rewritten(whole, b'"Cleo"', b'"C\\u0000"'), b'"{}"', b'"[\\"\\\\ud800\\"]"'))
    said = command("restore", path)
    is_mended = connection.vendor == "postgresql"
    assert ("now U+FFFD: 2" in said) == is_mended
    assert Customer.objects.get(external_id="cleo").name == ("C\ufffd" if is_mended else "C\0")
