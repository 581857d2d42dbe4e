"""What a reviewer does with one turn. Each view answers with a fragment for htmx."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from agents_app.definitions.rewording import reworded
from agents_app.runtime.values import Kind
from agents_app.spec.validation import InvalidTeam
from support.conversations.models import Event
from support.core import limits
from support.core.errors import Refused
from support.evals.saving import save_as_case
from support.review.actions import mark_reviewed
from support.turns.models import Turn, Verdict
from support.turns.replay import replay
from support.turns.verdicts import judge_turn

from .common import REVIEW, reader
from .model_calls import model_call
from .timeline import agent_names

View = Callable[..., HttpResponse]


def _fragment(name: str, *permissions: str) -> Callable[[Callable[..., dict[str, Any]]], View]:
    """The view takes the turn and returns the template's context. A refusal is shown there as `problem`."""

    def decorate(view: Callable[..., dict[str, Any]]) -> View:
        @wraps(view)
        def answering(request: HttpRequest, pk: UUID, turn_id: int, **more: int) -> HttpResponse:
            reader(request, *permissions)
            turns = Turn.objects.select_related("release", "conversation").defer("release__snapshot")
            turn = get_object_or_404(turns, conversation=pk, pk=turn_id)
            try:
                context = view(request, turn, **more)
            except Refused as refusal:
                context = {"problem": reworded(str(refusal))}
            context |= {"turn": turn, "agents": agent_names(turn)}
            return render(request, f"admin/transcripts/{name}.html", context)

        return answering

    return decorate


@_fragment("_model_call", "definitions.view_release")
def call_view(request: HttpRequest, turn: Turn, number: int) -> dict[str, Any]:
    try:
        return model_call(turn, number) | {"days": settings.RAW_CALL_DAYS}
    except IndexError:
        raise Http404 from None


@require_POST
@_fragment("_verdict", REVIEW)
def verdict_view(request: HttpRequest, turn: Turn) -> dict[str, Any]:
    user, right_agent = cast(User, request.user), request.POST.get("right_agent")
    if right_agent and right_agent not in agent_names(turn):
        raise Refused(_("That agent is no longer in the team. Choose another."))
    is_good, reason = request.POST.get("verdict") == "good", request.POST.get("reason")
    judge_turn(turn, is_good=is_good, reason=reason, right_agent=right_agent, by=user)
    # With what followed it, such as a rating, up to the customer's next message.
    later = turn.conversation.events.filter(kind=Kind.CUSTOMER, seq__gt=_last_line_of(turn)).first()
    mark_reviewed(turn.conversation_id, by=user, seen_through=later.seq - 1 if later else None)
    return {}


@require_POST
@_fragment("_saved_case", "evals.add_case")
def case_view(request: HttpRequest, turn: Turn) -> dict[str, Any]:
    verdict = Verdict.objects.filter(turn=turn).first() or Verdict(is_good=False)
    expecting: dict[str, Any] = {"expected_agent": verdict.right_agent, "was_right": verdict.is_good}
    return {
        "case": save_as_case(turn.conversation, turn.read_through, by=cast(User, request.user), **expecting)
    }


def _last_line_of(turn: Turn) -> int:
    ends = turn.conversation.events.filter(kind=Kind.TURN_END, seq__gt=turn.read_through)
    return ends.values_list("seq", flat=True).first() or turn.read_through


@require_POST
@_fragment("_replay", REVIEW)
def replay_view(request: HttpRequest, turn: Turn) -> dict[str, Any]:
    if not limits.MESSAGES.allows(f"replay:{request.user.pk}"):
        raise Refused(_("That is too many messages. Wait a minute."))
    try:
        new = replay(turn)
    except InvalidTeam as invalid:
        raise Refused(_("The draft cannot run. %(problems)s") % {"problems": invalid}) from None
    old = turn.conversation.events.filter(seq__gt=turn.read_through, seq__lt=_last_line_of(turn))
    return {
        "old": old.exclude(kind=Kind.CUSTOMER),
        "new": [Event(**vars(entry)) for entry in new.entries],
        "replay": new,
        "tokens_in": sum(step.input_tokens for step in new.steps),
        "tokens_out": sum(step.output_tokens for step in new.steps),
    }
