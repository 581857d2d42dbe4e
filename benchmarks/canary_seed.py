"""Start a canary, and fill both its arms. Prints a staff session, and the time that a turn's lock takes."""

import random
import time
from statistics import median

from benchmarks.seed import BATCH  # Sets Django up.

# isort: split
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.test import Client

from agents_app.definitions.models import Team
from support.conversations.log import lock_with_release
from support.conversations.models import Conversation, Customer
from support.review.models import Summary
from support.studio.gate import publish

CONVERSATIONS, SHARE = 100_000, 10
dice = random.Random(1)


def summary_of(chat: Conversation, team: Team) -> Summary:
    """Made up, and as a sweep would leave it."""
    turns = dice.randint(1, 8)
    unused = (
        "messages",
        "input_tokens",
        "output_tokens",
        "suspicion",
        "review_due_seq",
        "traces",
        "last_trace",
    )
    return Summary(
        conversation=chat,
        team=team,
        started_at=chat.created_at,
        day=chat.created_at.date(),
        release_id=chat.canary_id or team.live_release_id,
        needed_person=dice.random() < (0.17 if chat.canary_id else 0.2),
        rating=dice.choice([None] * 12 + [1, 3, 4, 5, 5]),
        guardrail_hits=dice.random() < 0.03,
        failed_turns=dice.random() < 0.01,
        turns=turns,
        turn_ms=round(turns * dice.expovariate(1 / 2000)),
        cost=turns * dice.uniform(0.001, 0.004 if chat.canary_id else 0.003),
        last_seq=chat.last_seq,
        updated_at=chat.updated_at,
        **{name: [] for name in ("route", "agents", "releases", "refunds", "reasons")},
        **dict.fromkeys(unused, 0),
    )


def lock_ms(chats: list[Conversation]) -> float:
    times = []
    for chat in chats:
        with transaction.atomic():
            start = time.perf_counter()
            lock_with_release(chat.pk)
            times.append(time.perf_counter() - start)
    return round(median(times) * 1000, 2)


def main() -> None:
    team, customer = Team.objects.get(slug="shop"), Customer.objects.create()
    team.cases.update(is_active=False)
    team.agents.filter(slug="triage").update(instructions="Route the customer.")
    publish(team, by=None, share=SHARE)
    team.refresh_from_db()
    for _ in range(CONVERSATIONS // BATCH):
        arms = dice.choices([team.canary_release, None], [SHARE, 100 - SHARE], k=BATCH)
        chats = Conversation.objects.bulk_create(
            Conversation(customer=customer, team=team, canary=arm) for arm in arms
        )
        Summary.objects.bulk_create(summary_of(chat, team) for chat in chats)
    connection.cursor().execute("ANALYZE")
    client = Client()
    client.force_login(User.objects.create_superuser("bench"))
    print(client.cookies["sessionid"].value, lock_ms(chats))


if __name__ == "__main__":
    main()
