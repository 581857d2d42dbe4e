from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext_noop

from agents_app.runtime.values import Kind
from support.accounts.actions import audit
from support.conversations.models import Event
from support.conversations.revisions import ERASED

from .models import Case, Result
from .script import Script

REDACTED = gettext_noop("A message that this case was made from has been redacted.")
SHORTEST_QUOTED = 8
_FREE_TEXT = ("says", "never_says", "tools", "rubric")


def erase_from_cases(event: Event, **_: Any) -> None:
    """Sent while the message still has its text."""
    conversation = event.conversation_id
    for case in Case.objects.filter(conversation=conversation).select_for_update(no_key=True).order_by("pk"):
        if case.through_seq and event.seq <= case.through_seq and event.kind == Kind.CUSTOMER:
            case.is_active = False  # What it expects may no longer follow from what it says.
            case.write(_without(event, case)).save()
        elif (cleaned := _without_quotes_of(event.text, case.data)) != case.data:
            case.write(Script.model_validate(cleaned)).save()
        else:
            continue
        audit("case.redacted", case, actor=None, conversation=str(conversation), seq=event.seq)
    erase_results(Result.objects.filter(conversation=conversation))


def erase_results(results: QuerySet[Result]) -> None:
    results.filter(state__in=Result.UNFINISHED).update(state=Result.State.ERROR)
    # Models paraphrase, so all of a result's words go. Its scores stay.
    for result in results.defer("timeline"):
        kept = {key: result.data[key] for key in ("agent", "path") if key in result.data}
        results.filter(pk=result.pk).update(
            data=kept | {"messages": [ERASED]}, checks=[], timeline=[], error=REDACTED, fingerprint=""
        )


def _without(event: Event, case: Case) -> Script:
    """If the message or the case has been edited since, any of the case's messages may hold its words."""
    messages = case.data["messages"]
    data = {key: value for key, value in case.data.items() if key not in _FREE_TEXT}
    is_edited = event.data.get("revised") or event.text not in messages
    data["messages"] = [ERASED if is_edited or message == event.text else message for message in messages]
    data["name"] = f"{ERASED} {case.pk}"
    return Script.model_validate(data)


def _without_quotes_of(text: str, data: dict[str, Any]) -> dict[str, Any]:
    """An editor may have copied from a reply what the agents should say, or never say again."""
    quoting = [key for key in ("says", "never_says") if key in data]

    def quotes(term: str) -> bool:
        return term in text or (len(text) >= SHORTEST_QUOTED and text in term)

    return data | {key: [term for term in data[key] if not quotes(term)] for key in quoting}
