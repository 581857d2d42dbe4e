"""Fill the environment's PostgreSQL install with conversations of ten messages. Prints a staff session.

They have no summaries, as after an upgrade.
"""

import json
import os
import sys
from collections import defaultdict
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "support.settings"
django.setup()

from django.contrib.auth.models import User  # noqa: E402
from django.db import connection, transaction  # noqa: E402
from django.test import Client  # noqa: E402
from django.utils import timezone  # noqa: E402

from agents_app.definitions.models import Team  # noqa: E402
from benchmarks.corpus import Corpus, order_number  # noqa: E402
from support.conversations.models import Conversation, Customer, Event, Tag  # noqa: E402
from support.desk.models import DeskSettings  # noqa: E402
from support.orders.models import Order  # noqa: E402
from support.refunds.models import Refund  # noqa: E402
from support.turns.models import Turn  # noqa: E402

BATCH = 5000
EXCHANGES = 5
SPAN = timedelta(days=365)
SPENT = {"input_tokens": 900, "output_tokens": 40, "cost": 0.0022}

corpus, team, now = Corpus(), Team.objects.get(slug="shop"), timezone.now()
chance = corpus.random.random


def lines_of(number: int, language: str, agent: str, *, is_old: bool) -> list[tuple[str, str, str, dict]]:
    """Only the older half has the word “midsummer”, so a search cannot stop at the newest rows."""
    lines = []
    for exchange in range(EXCHANGES):
        extra = "" if exchange else f" {order_number(number)}{' midsummer' * is_old}"
        lines.append(("customer", corpus.message(language) + extra, "", {}))
        if not exchange and agent != "triage":
            lines.append(
                ("handoff", "", "Triage", {"agent": "triage", "to": agent, "to_name": agent.title()})
            )
        if chance() < 0.01:
            lines.append(("guardrail", "", "", {"rule": "Homework", "stage": "input", "action": "flag"}))
        lines.append(("agent", corpus.message(language), agent.title(), {"agent": agent}))
    if chance() < 0.1:
        reason = {"reason": "It failed.", "is_failure": chance() < 0.1, "from_model": False}
        lines += [("escalation", "", agent.title(), reason), ("takeover", "", "Olga", {})]
    lines.append(("resolution", "", "", {}))
    if chance() < 0.3:
        lines.append(("rating", "", "", {"score": corpus.random.choice((1, 2, 3, 4, 4, 5, 5, 5, 5))}))
    return lines


def trace_of(pk: UUID, agent: str, at: datetime) -> dict[str, Any]:
    step = {"kind": "model", "agent": agent.title(), "name": "small", "detail": "main", "result": "answered"}
    step |= {"ok": True, "error": "", "duration_ms": 800, "at": at.isoformat(), **SPENT}
    turn = {
        "conversation_id": pk,
        "release_id": team.live_release_id,
        "outcome": "answered",
        "started_at": at,
    }
    return turn | {"duration_ms": 850, "steps": json.dumps([step]), **SPENT}


def rows_of(numbers: range, total: int, tag: Tag) -> dict[Any, list[dict[str, Any]]]:
    rows = defaultdict(list)
    for number in numbers:
        pk, own = UUID(int=corpus.random.getrandbits(128), version=4), {"customer_id": 1000 + number}
        at, language = now - SPAN * (1 - number / total) - timedelta(hours=1), ("en", "zh")[number % 2]
        agent = corpus.random.choice(("triage", "orders", "orders", "refunds", "presales"))
        lines = lines_of(number, language, agent, is_old=number < total // 2)
        customer = {"id": 1000 + number, "external_id": f"customer-{number}", "created_at": at}
        name = corpus.random.choice(corpus.names[language])
        rows[Customer].append(customer | {"name": name, "email": f"buyer{number}@example.com"})
        chat = {"id": pk, "team_id": team.pk, "language": language, "created_at": at, "updated_at": at}
        rows[Conversation].append(chat | own | {"last_seq": len(lines), "is_resolved": True})
        for seq, (kind, text, author, data) in enumerate(lines, 1):
            line = {"seq": seq, "kind": kind, "text": text, "author": author, "data": json.dumps(data)}
            rows[Event].append(line | {"conversation_id": pk, "at": at + timedelta(seconds=seq)})
        rows[Turn].append(trace_of(pk, agent, at + timedelta(seconds=1)))
        if agent == "refunds" and chance() < 0.5:
            terms = {"id": 1000 + number, "number": order_number(number), "status": "shipped", "total": 9900}
            rows[Order].append(terms | own | {"currency": "USD", "placed_at": at})
            refund = {"id": pk, "conversation_id": pk, "order_id": 1000 + number, "created_at": at}
            rows[Refund].append(refund | {"amount": 500, "currency": "USD", "status": "paid"})
        if chance() < 0.1:
            rows[Conversation.tags.through].append({"conversation_id": pk, "tag_id": tag.pk})
    return rows


def copy(model: Any, rows: list[dict[str, Any]]) -> None:
    """Several times as quick as `bulk_create`."""
    blank = model()
    others = [f for f in model._meta.fields if f.attname not in rows[0] and not f.primary_key]
    defaults = [field.get_db_prep_save(field.pre_save(blank, True), connection) for field in others]
    columns = ", ".join(f'"{name}"' for name in (*rows[0], *(field.column for field in others)))
    with (
        connection.cursor() as cursor,
        cursor.copy(f"COPY {model._meta.db_table} ({columns}) FROM STDIN") as to,
    ):
        for row in rows:
            to.write_row([*row.values(), *defaults])


def main(total: int) -> None:
    DeskSettings.objects.create(pk=1, idle_minutes=None)
    tag = Tag.objects.create(name="vip")
    with transaction.atomic():
        connection.cursor().execute("SET LOCAL session_replication_role = replica")  # Skips checking keys.
        for start in range(0, total, BATCH):
            for model, rows in rows_of(range(start, min(start + BATCH, total)), total, tag).items():
                copy(model, rows)
    connection.cursor().execute("ANALYZE")
    client = Client()
    client.force_login(User.objects.create_superuser("bench"))
    print(client.cookies["sessionid"].value)


if __name__ == "__main__":
    main(int(sys.argv[1]))
