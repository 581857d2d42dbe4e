"""All that is held on one customer, as a ZIP that they can read and another program can load."""

import json
from contextlib import suppress
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from django.apps import apps
from django.contrib.auth.models import User
from django.core.serializers.json import DjangoJSONEncoder
from django.utils import timezone

from agents_app.runtime.values import Kind
from support.accounts.actions import audit
from support.conversations.models import Conversation, Customer
from support.core.money import plain_amount
from support.orders.columns import OrderRow
from support.orders.stored import as_rows, as_text

from .holdings import Holdings
from .rules import EXPORTED

FORMAT = 1
_AMOUNTS = ("amount", "asked", "refunded_before")
_LEFT_OUT = ("raw_calls", "request")
"""They repeat the transcript and a change's arguments, amid agents' instructions and a tool's address."""
_BY_AGENTS = (Kind.AGENT, Kind.TOOL, Kind.HANDOFF)
_STAFF = "staff"


def export_customer(customer: Customer, file: IO[bytes], *, by: User | None) -> None:
    holdings = Holdings.of(customer)
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        about = {
            "format": FORMAT,
            "exported_at": timezone.now(),
            "customer": holdings.people.filter(pk=customer.pk).values().first(),
            "as_a_guest": list(holdings.people.exclude(pk=customer.pk).values()),
            "orders": [as_text(OrderRow._make(row)) for row in as_rows(holdings.orders)],
        }
        archive.writestr("customer.json", _json(about))
        logins = set(User.objects.values_list("username", flat=True))
        for conversation in holdings.conversations.order_by("created_at"):
            _add_conversation(archive, conversation, logins)
    audit("customer.exported", customer, actor=by, **holdings.counts())


def _add_conversation(archive: ZipFile, conversation: Conversation, logins: set[str]) -> None:
    folder = f"conversations/{conversation.created_at:%Y-%m-%d}-{conversation.pk}"
    record = {field.attname: getattr(conversation, field.attname) for field in Conversation._meta.fields}
    record["tags"] = [tag.name for tag in conversation.tags.all()]
    for label, path in EXPORTED.items():
        model = apps.get_model(label)
        columns = [field.attname for field in model._meta.fields if field.name not in _LEFT_OUT]
        rows = model._default_manager.filter(**{path: conversation}).order_by("pk").values(*columns)
        record[f"{model._meta.model_name}s"] = list(map(_with_plain_amounts, rows))
    for line in record["events"]:
        _hide_logins(line, logins)
    archive.writestr(f"{folder}/conversation.json", _json(record))
    lines = (
        f"{line['at']:%Y-%m-%d %H:%M} UTC, {line['author'] or line['kind']}"
        f"{' (private note)' * (line['kind'] == 'note')}:\n{line['text']}\n"
        for line in record["events"]
        if line["text"]
    )
    archive.writestr(f"{folder}/transcript.txt", "\n".join(lines).encode("utf-8-sig"))
    for photo in conversation.photos.all():
        with suppress(FileNotFoundError), photo.file.open() as jpeg:
            archive.writestr(f"{folder}/{photo.pk}.jpg", jpeg.read(), ZIP_STORED)


def _hide_logins(line: dict[str, Any], logins: set[str]) -> None:
    """A line names someone who has no first name by their log-in."""
    if line["kind"] in _BY_AGENTS:
        return
    if line["author"] in logins:
        line["author"] = _STAFF
    for key in line["data"].keys() & {"passed_by", "reason"}:
        name, space, rest = str(line["data"][key]).partition(" ")
        if name in logins:
            line["data"][key] = _STAFF + space + rest


def _with_plain_amounts(row: dict[str, Any]) -> dict[str, Any]:
    if not row.get("currency"):
        return row
    return row | {name: plain_amount(row[name], row["currency"]) for name in _AMOUNTS if name in row}


def _json(record: dict[str, Any]) -> bytes:
    text = json.dumps(record, cls=DjangoJSONEncoder, ensure_ascii=False, indent=1)
    return text.encode(errors="backslashreplace")
