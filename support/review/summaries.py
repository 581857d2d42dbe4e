"""Read conversations, and store what is derived from them. No conversation is locked for it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any
from uuid import UUID

from django.db import connection, transaction
from django.db.models import TextField, Value
from django.db.models.functions import Concat

from agents_app.definitions.specs import release_spec
from agents_app.runtime.values import Entry, Kind
from support.conversations.models import Conversation, Customer, Event
from support.refunds.models import Refund, Status
from support.turns.models import Turn

from .deriving import Derived, Source, derive
from .models import Hop, SearchText, Summary, Usage

WHO = Concat(
    *("customer__name", Value(" · "), "customer__external_id", Value(" · "), "customer__email"),
    output_field=TextField(),
)
_LOCK = 0x53554D4D
_DERIVED = [
    field.name
    for field in Summary._meta.fields
    if not field.primary_key and not field.name.startswith("reviewed_")
]


def summarize(conversation_ids: Collection[UUID]) -> None:
    if conversation_ids:
        _store([derive(source) for source in _read(conversation_ids)])


def follow_revision(conversation: Conversation, events: list[Event], **_: Any) -> None:
    """Redacted or corrected text must not wait for the sweeper."""
    if any(event.kind == Kind.REVISION for event in events):
        summarize([conversation.pk])


def follow_customer(instance: Customer, created: bool, update_fields: object, **_: Any) -> None:
    """For an edit in the admin. Each sign-in saves some fields too, and leaves any change to the sweeper."""
    if not created and update_fields is None:
        summarized = Summary.objects.filter(conversation__customer=instance)
        transaction.on_commit(partial(summarize, summarized.values_list("pk", flat=True)), robust=True)


def _read(ids: Collection[UUID]) -> Collection[Source]:
    """Conversations come first, so that a summary is never older than it claims to be."""
    conversations = Conversation.objects.filter(pk__in=list(ids), last_seq__gt=0).annotate(who=WHO)
    columns = ("id", "team_id", "created_at", "updated_at", "owner", "is_resolved", "last_seq")
    rows = conversations.values_list(*columns, "contact_email", "who", named=True)
    sources = {row.id: Source(row) for row in rows}
    events = Event.objects.filter(conversation__in=list(sources)).exclude(kind=Kind.TURN_END)
    for line in events.values_list("conversation", "kind", "text", "author", "data", "seq", "at"):
        sources[line[0]].lines.append(Entry(*line[1:]))
    traces = Turn.objects.filter(conversation__in=list(sources)).order_by("started_at")
    for trace in traces.values_list(
        *("id", "conversation_id", "release_id", "outcome", "needs_review", "started_at", "duration_ms"),
        *("steps", "input_tokens", "output_tokens", "cost", "release__digest"),
        named=True,
    ):
        sources[trace.conversation_id].traces.append(trace)
    refunds = Refund.objects.filter(conversation__in=list(sources))
    for pk, status in refunds.values_list("conversation", "status"):
        # The move to `paying` adds no line, so it would not be noticed.
        sources[pk].refunds.add(Status.APPROVED if status == Status.PAYING else status)
    for source in sources.values():
        _name_who_escalated(source)
    return sources.values()


def _name_who_escalated(source: Source) -> None:
    """An escalation has the agent's name, and a route needs its slug."""
    if escalations := [line for line in source.lines if line.kind == Kind.ESCALATION and line.author]:
        specs = map(release_spec, dict.fromkeys(trace.release__digest for trace in source.traces))
        slugs = {agent.name: agent.slug for spec in specs for agent in spec.agents}
        for line in escalations:
            line.data["agent"] = slugs.get(line.author, "")


@contextmanager
def writing_summaries() -> Iterator[None]:
    with transaction.atomic():  # On SQLite, this is the lock.
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_LOCK])
        yield


def _store(derived: list[Derived]) -> None:
    with writing_summaries():
        existing = Conversation.objects.filter(pk__in=[each.summary.pk for each in derived])
        rows = existing.values_list("pk", "summary__last_seq", "summary__traces")
        versions = {pk: [] if None in version else version for pk, *version in rows}
        # A slower reader must not bring back what has been redacted or erased since.
        derived = [
            each
            for each in derived
            if each.summary.pk in versions
            and [each.summary.last_seq, each.summary.traces] >= versions[each.summary.pk]
        ]
        if replaced := [each.summary.pk for each in derived if versions[each.summary.pk]]:
            for model in (SearchText, Hop, Usage):
                model.objects.filter(summary__in=replaced).delete()
        Summary.objects.bulk_create(
            [each.summary for each in derived],
            update_conflicts=True,
            unique_fields=["conversation"],
            update_fields=_DERIVED,
        )
        SearchText.objects.bulk_create(each.text for each in derived)
        Hop.objects.bulk_create(hop for each in derived for hop in each.hops)
        Usage.objects.bulk_create(usage for each in derived for usage in each.usages)
