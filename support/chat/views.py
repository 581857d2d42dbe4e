"""The pages. Opening one stores nothing: a visitor's conversation starts with their first message."""

from typing import Any

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import get_language
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST

from agents_app.definitions.models import Team
from agents_app.definitions.specs import live_team
from support.conversations.actions import open_conversation
from support.conversations.markup import with_links
from support.conversations.models import Customer, Proof
from support.conversations.text import MAX_MESSAGE_CHARACTERS, speaking
from support.desk.models import DeskSettings
from support.photos import actions as photos
from support.photos import cleaning

from . import demo
from .models import ChatSettings
from .origins import allowed_origins
from .palette import palette
from .visitor import current_conversation, language_of, remember, team_of
from .waiting import can_agents_answer
from .words import script_words

# Fetched side by side, not each once the one that imports it has come.
_PARTS = "admission composer gallery host memory outbox page reading standing thread tray"
_MODULES = ["connection", "shared", *(f"chat/{name}" for name in _PARTS.split())]


@never_cache
@ensure_csrf_cookie
def page(request: HttpRequest) -> HttpResponse:
    team = team_of(request)
    conversation = current_conversation(request, team) if team else None
    context: dict[str, Any] = {"conversation": conversation}
    with speaking(language_of(request)):
        if team and settings.DEMO:
            if conversation is None or "pick" in request.GET:
                return render(request, "chat/picker.html", {"team": team, "customers": demo.customers()})
            context["demo"] = demo.side_panel(conversation.customer, team)
        script = {"conversation": conversation.pk if conversation else ""}
        return _chat(request, ChatSettings.current(), team, "chat:socket", script, context)


@never_cache
@xframe_options_exempt  # That header cannot list sites. The policy below does.
def frame(request: HttpRequest) -> HttpResponse:
    """The widget's iframe. It talks only to `origin`, which the loader gives as its page's."""
    chat, origin = ChatSettings.current(), request.GET.get("origin")
    if origin not in (origins := allowed_origins(request, chat)):
        raise Http404
    with speaking(language_of(request)):
        context = {"is_widget": True, "questions": demo.QUESTIONS if settings.DEMO else []}
        response = _chat(request, chat, team_of(request), "chat:widget_socket", {"host": origin}, context)
    return _with_policy(response, {"frame-ancestors": origins})


def _chat(
    request: HttpRequest,
    chat: ChatSettings,
    team: Team | None,
    socket_view: str,
    script: dict[str, Any],
    context: dict[str, Any],
) -> HttpResponse:
    if team is None:
        return render(request, "chat/closed.html", {"has_teams": live_team()}, status=503)
    language = language_of(request)
    script |= {
        "team": team.slug,
        "socketUrl": f"{reverse(socket_view)}?{urlencode({'team': team.slug, 'language': language})}",
        "photosUrl": reverse("chat:photos"),
        "sendsReceipts": bool(settings.DEFAULT_FROM_EMAIL),
        "canAgentsAnswer": can_agents_answer(DeskSettings.current()),
        "limits": {
            "characters": MAX_MESSAGE_CHARACTERS,
            "photos": photos.MAX_IN_A_MESSAGE,
            "photoBytes": cleaning.MAX_BYTES,
            "photoSide": cleaning.LONGEST_SIDE,
        },
        "words": script_words(),
    }
    context |= {
        "team": team,
        "chat": chat,
        "title": chat.name_in(language, team.pk),
        "greeting": with_links(chat.greeting_in(language)),
        "questions": chat.questions_in(language) or context.get("questions"),
        "script": script,
        "modules": _MODULES,
    }
    response = render(request, "chat/page.html", context)
    response["Content-Language"] = str(get_language())
    return _with_policy(response, {"img-src": ["'self'", "blob:"]})


def _with_policy(response: HttpResponse, directives: dict[str, list[str]]) -> HttpResponse:
    """As django-csp's `csp_replace` does, for values that are known only now."""
    vars(response).setdefault("_csp_replace", {}).update(directives)
    return response


@cache_control(public=True, max_age=24 * 3600)
def theme(request: HttpRequest, colour: str) -> HttpResponse:
    variables = "".join(f"  {name}: {value};\n" for name, value in palette(colour).items())
    return HttpResponse(f":root {{\n{variables}}}\n", content_type="text/css")


@require_POST
def pick_customer(request: HttpRequest, pk: int) -> HttpResponse:
    if not (
        settings.DEMO and (team := team_of(request)) and (customer := Customer.objects.filter(pk=pk).first())
    ):
        raise Http404
    response = redirect(f"{reverse('chat:page')}?team={team.slug}")
    # Switching teams returns to the chat that this customer has there.
    current = current_conversation(request, team) if "resume" in request.POST else None
    if current is None or current.customer != customer:
        opened = open_conversation(customer, team, language=language_of(request), proof=Proof.DEMO)
        remember(request, response, opened)
    return response


def demo_shop(request: HttpRequest) -> HttpResponse:
    if not settings.DEMO:
        raise Http404
    return render(request, "chat/shop.html", demo.shop_window())
