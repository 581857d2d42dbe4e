"""Every URL and socket, tried with every role. A new one fails here until a rule says who may use it."""

import re
from functools import cache
from uuid import uuid4

import pytest
from django.contrib import admin
from django.contrib.auth.models import User
from django.test import Client
from django.urls import get_resolver
from websockets.exceptions import ConnectionClosed

from support import asgi
from support.accounts.actions import create_api_key
from support.accounts.roles import ROLES
from support.conversations.models import Conversation
from tests.console.feed import staff_socket
from tests.helpers.admin import add_one_of_everything
from tests.helpers.desk import browser_of, staff
from tests.orders.files import ORDER

STAFF = {*ROLES, "no role"}
ANYONE = {*STAFF, "anonymous"}
NOBODY = set()
READERS = {"operator", "approver", "reviewer"}
DESK = {"operator", "approver"}
EDITOR, OPERATOR, APPROVER, SHOP = {"editor"}, {"operator"}, {"approver"}, {"shop"}

# The first pattern that fits a route decides.
PAGES = [
    (r"|healthz|login/|logout/|language/|widget\.js|admin/log(in|out)/", ANYONE),
    (r"login/(forgot|reset/<.*>)/", ANYONE),
    (r"login/(code|second-factor)/", NOBODY),  # Only for someone who has just given their password.
    (r"account/.*", STAFF),
    # These take a customer's own credential, which no role stands in for. tests/chat and tests/photos try it.
    (r"chat/(|socket/|frame/|frame/socket/|\^theme/.*|as/<.*>/|shop/)", ANYONE),
    (r"chat/photos/(<.*>/)?", NOBODY),
    (r"photos/<.*>/", READERS),
    (r"console/(inbox|approvals|tickets)/", ANYONE),  # Redirects.
    (r"console/", STAFF),
    (r"console/conversations/<uuid:pk>/lines/.*|console/ledger/(export/)?", READERS),
    (r"console/tickets/<slug:tab>/.*", READERS),
    (r"console/(inbox/<slug:tab>|conversations/<uuid:pk>|tickets/<int:pk>|agents/pause)/.*", OPERATOR),
    (r"console/(away|orders/<int:pk>|refunds/find-order)/.*", DESK),
    (r"console/(approvals|decisions|payouts|differences|refunds/pause|ledger/compare)/.*", APPROVER),
    (r"admin/(|password_change/(done/)?|jsi18n/|r/.*|\^\(\?P<app_label>.*|\(\?P<url>.*)", STAFF),
    (r"admin/autocomplete/|admin/auth/user/<id>/password/", NOBODY),
    (r"admin/webhooks/endpoint/<int:pk>/.*", NOBODY),
    (r"admin/studio/.*|admin/definitions/rule/try/|admin/knowledge/article/import/", EDITOR),
    (r"admin/knowledge/article/try/", READERS | EDITOR),
    (r"admin/status/", {"monitor"}),
    (r"admin/status/.+", NOBODY),
    (r"admin/conversations/customer/<int:pk>/(export|erase)/", {"privacy"} & STAFF),
    (r"admin/connectors/httptool/<int:pk>/try/", NOBODY),
    (r"admin/dashboard/", {"editor", "reviewer"}),
    (r"admin/evals/run/<int:pk>/cancel/", EDITOR),
    (r"admin/evals/.*", {"editor", "reviewer"}),
    (r"admin/orders/order/import/.*", SHOP),
    (r"admin/conversations/conversation/(review|export)/.*", {"reviewer"}),
    (r"admin/conversations/conversation/<uuid:pk>/(messages|turns|reviewed)/.*", {"reviewer"}),
]
TEAM_PARTS = ("team", "contextfield", "agent", "handoff", "consultation", "route", "rule")
# Who may view, and who may add, change and delete. Superusers alone may touch the other models.
MODELS = {
    **dict.fromkeys(TEAM_PARTS, (EDITOR, EDITOR)),
    **dict.fromkeys(("conversation", "ticket", "refund"), (READERS, NOBODY)),
    "customer": (READERS | {"privacy"}, NOBODY),
    "order": (READERS | SHOP, SHOP),
    "provider": (EDITOR, NOBODY),
    "httptool": (EDITOR, NOBODY),
    "release": ({"editor", "reviewer"}, NOBODY),
    "article": (READERS | EDITOR, EDITOR),
    "cannedreply": (EDITOR | OPERATOR, EDITOR | OPERATOR),
    "case": ({"editor", "reviewer"}, {"editor", "reviewer"}),
    "run": ({"editor", "reviewer"}, EDITOR),
    "tag": (OPERATOR, OPERATOR),
}
CALLS = {
    "post /conversations": (SHOP, {"customer": {"external_id": "cleo"}}),
    "post /conversations/{id}/socket": (SHOP, {}),
    "get /conversations/{id}/context": (READERS | SHOP, None),
    "patch /conversations/{id}/context": (SHOP, {}),
    "get /conversations/{id}/events": (READERS | SHOP, None),
    "post /conversations/{id}/takeover": (OPERATOR, {}),
    "get /conversations": (READERS | SHOP, None),
    "get /conversations/{id}": (READERS | SHOP, None),
    "post /conversations/{id}/escalate": (OPERATOR | SHOP, {}),
    "post /conversations/{id}/handback": (OPERATOR | SHOP, {}),
    "post /conversations/{id}/resolve": (OPERATOR | SHOP, {}),
    "post /conversations/{id}/rating": (SHOP, {}),
    "get /conversations/{id}/messages": (READERS | SHOP, None),
    "post /conversations/{id}/messages": (SHOP, {}),
    "post /conversations/{id}/replies": (OPERATOR, {}),
    "post /conversations/{id}/notes": (OPERATOR, {}),
    "get /customers": (READERS | SHOP | {"privacy"}, None),
    "post /customers": (SHOP, {}),
    "get /customers/{id}": (READERS | SHOP | {"privacy"}, None),
    "get /customers/{id}/export": ({"privacy"}, None),
    "post /customers/{id}/erase": ({"privacy"}, {}),
    "get /approvals": (READERS, None),
    "get /approvals/{id}": (READERS, None),
    "post /approvals/{id}/approve": (APPROVER, {}),
    "post /approvals/{id}/reject": (APPROVER, {}),
    "get /teams": (EDITOR, None),
    "get /teams/{slug}": (EDITOR, None),
    "get /teams/{slug}/yaml": (EDITOR, None),
    "put /teams/{slug}/yaml": (EDITOR, {}),
    "post /teams/{slug}/publish": (EDITOR, {}),
    "get /teams/{slug}/publications/{id}": (EDITOR, None),
    "post /teams/{slug}/publications/{id}/cancel": (EDITOR, {}),
    "get /teams/{slug}/releases": ({"editor", "reviewer"}, None),
    "get /teams/{slug}/releases/{number}": ({"editor", "reviewer"}, None),
    "post /teams/{slug}/releases/{number}/rollback": (EDITOR, {}),
    "post /refunds": (DESK, {}),
    "get /orders": (READERS | SHOP, None),
    "post /orders": (SHOP, {"orders": [ORDER | {"order_id": "A-1"}]}),
    "put /orders/{order_id}": (SHOP, ORDER),
    "get /orders/{order_id}": (READERS | SHOP, None),
    "get /transcripts": (READERS, None),
    "get /transcripts/{id}": (READERS, None),
    "get /refunds": (READERS, None),
    "get /refunds/{id}": (READERS, None),
    "post /refunds/{id}/approve": (APPROVER, {}),
    "post /refunds/{id}/reject": (APPROVER, {}),
}
SOCKETS = {
    "ws/chat": {"ws/chat": NOBODY},
    "ws/playground/<int:pk>": {"ws/playground/{team}": EDITOR},
    "ws/console": {
        "ws/console?page=/console/inbox/open/{chat}/": OPERATOR,
        "ws/console?page=/console/approvals/done/": APPROVER,
        "ws/console?page=/console/ledger/": READERS,
        "ws/console?page=/console/tickets/open/": READERS,
        "ws/console?page=/console/orders/{order}/refund/": DESK,
    },
}
_STOCK = re.compile(
    r"admin/(?!studio|status|password)\w+/(\w+)/(|add/|<path:object_id>/(?:|history/|delete/|change/))"
)


@pytest.fixture
def users(desk):
    return {"anonymous": None} | {role: staff(f"A-{role}".replace(" ", "-"), role) for role in STAFF}


def client_of(user):
    return browser_of(user) if user else Client()


def routes(patterns=None, prefix=""):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(each.pattern)
        yield from routes(each.url_patterns, route) if hasattr(each, "url_patterns") else [route]


def is_refused(response):
    return response.status_code in (401, 403) or "login/?next=" in response.get("Location", "")


def visitors(route, may_get, may_post):
    """Each role that may, alone. Roles only add rights, so one person tries with all those that may not."""
    if re.search(r"/turns/.*/(calls/.*|case/)", route):  # An editor who is also a reader may too.
        return [frozenset([role]) for role in ANYONE]
    alone = [{role} for role in {"anonymous", *may_get, *may_post}]
    return set(map(frozenset, filter(None, [*alone, STAFF - may_get, STAFF - may_post])))


def test_every_page(desk):
    add_one_of_everything(desk)
    chat = Conversation.objects.first()
    values = {
        "<int:pk>": desk.team.pk,
        "<uuid:pk>": chat.pk,
        "<slug:tab>": "open",
        r"\^theme.*": "theme/123456.css",
        r"\^\(\?P<app_label>.*": "auth/",
        r"\(\?P<url>.*": "unknown/",
        "<uuid:.*?>": uuid4(),
        "<.*?>": 1,
    }
    rows = {model._meta.model_name: model.objects.first().pk for model in admin.site._registry}
    wrong = []

    @cache
    def user_with(roles):
        return None if "anonymous" in roles else staff(f"B{User.objects.count()}", *roles)

    client_with = cache(lambda roles: client_of(user_with(roles)))
    for route in (each for each in routes() if not each.startswith("api/")):
        path, (may_get, may_post) = f"/{route}", who_may(route)
        if stock := _STOCK.fullmatch(route):
            path = path.replace("<path:object_id>", str(rows[stock[1]]))
        for pattern, value in values.items():
            path = re.sub(pattern, str(value), path)
        for roles in visitors(route, may_get, may_post):
            client = client_of(user_with(roles)) if "logout" in route else client_with(roles)
            response = client.get(path, {"team": desk.team.pk} if route.endswith("/add/") else {})
            if response.status_code == 405:
                response = client.post(path)
            elif (
                roles.isdisjoint(may_post)
                and not is_refused(posted := client.post(path))
                and posted.status_code != 405
            ):
                wrong.append(("POST", route, roles))
            if is_refused(response) != roles.isdisjoint(may_get):
                wrong.append((response.status_code, route, roles))
    assert not wrong, "\n".join(map(str, wrong))


def who_may(route):
    """Who may GET it, and who may POST to it."""
    stock = _STOCK.fullmatch(route)
    if stock is None:
        allowed = next((who for pattern, who in PAGES if re.fullmatch(pattern, route)), None)
        assert allowed is not None, f"No rule says who may use {route}"
        return allowed, allowed
    viewers, editors = MODELS.get(stock[1], (NOBODY, NOBODY))
    if stock[2] == "<path:object_id>/":
        return STAFF, STAFF  # A redirect.
    if stock[1] in ("order", "run") and route.endswith("/delete/"):
        return NOBODY, NOBODY
    if stock[2].endswith(("add/", "delete/")):
        return editors, editors
    # The transcript, a list and a history change nothing on a bare POST.
    return viewers, editors if stock[2].endswith("change/") and stock[1] != "conversation" else viewers


def test_every_api_call(desk, users):
    described = Client().get("/api/v1/openapi.json").json()["paths"]
    assert {
        f"{verb} {path.removeprefix('/api/v1')}" for path in described for verb in described[path]
    } == set(CALLS)
    keys = {role: create_api_key(f"key-{role}", [role]) for role in ROLES}
    callers = {role: Client(headers={"Authorization": f"Bearer {key}"}) for role, key in keys.items()}
    callers |= {"anonymous": Client(), "an operator's cookie": browser_of(desk.olga)}
    for call, (allowed, body) in CALLS.items():
        key = 999 if re.search("/(customers|approvals|teams)", call) else uuid4()
        verb, path = call.format(id=key, order_id="A-1", slug="none", number=1).split()
        options = {} if body is None else {"data": body, "content_type": "application/json"}
        answers = {
            role: getattr(client, verb)(f"/api/v1{path}", **options) for role, client in callers.items()
        }
        assert {role for role, answer in answers.items() if not is_refused(answer)} == allowed, call


def opens(desk, client, path):
    with staff_socket(desk, client, path) as socket:
        try:
            return "unauthorized" not in socket.recv(10)
        except ConnectionClosed:
            return False


def test_every_socket(desk, users):
    assert {str(route.pattern) for route in asgi._sockets} == {*SOCKETS, ""}
    clients = {role: client_of(user) for role, user in users.items()}
    names = {"team": desk.team.pk, "chat": desk.chat().id, "order": desk.order.pk}
    for path, allowed in (each for pages in SOCKETS.values() for each in pages.items()):
        assert {
            role for role, client in clients.items() if opens(desk, client, path.format(**names))
        } == allowed, path
