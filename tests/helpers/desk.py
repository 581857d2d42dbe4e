"""A running desk with a fixed cast, in the test's own process."""

from copy import deepcopy

from django.apps import apps
from django.contrib.auth.models import Group, User
from django.db import transaction
from django.test import Client
from django.utils import timezone
from django.utils.text import slugify

from agents_app.definitions.actions import go_live, import_team, publish_team
from agents_app.definitions.drafts import write_draft
from agents_app.definitions.models import Provider, Team
from agents_app.spec.yaml_form import read_team
from support.accounts.actions import create_api_key
from support.accounts.models import AuditEntry
from support.conversations.actions import open_conversation
from support.conversations.models import Conversation, Customer
from support.conversations.tokens import socket_path
from support.core.background import wait_until_idle
from support.ops.housekeeping import SWEEPS
from support.orders.models import Order
from support.refunds.models import Refund, RefundPolicy

from .clients import Api, Chat
from .provider import hand_off, refund

SHOP = read_team("shop")


def staff(name, *roles):
    user = User.objects.create_user(name.lower(), first_name=name, is_staff=True)
    user.groups.set(Group.objects.filter(name__in=roles))
    return user


def browser_of(user):
    client = Client()
    client.force_login(user)
    return client


def add_order(customer, number, total=1000_00, **fields):
    fields = {"status": "delivered", "currency": "USD", "placed_at": timezone.now()} | fields
    fields.setdefault("payment_ref", f"pi_{slugify(number).replace('-', '')}")
    return Order.objects.create(customer=customer, number=number, total=total, **fields)


def everything_stored():
    return "\n".join(str(list(model.objects.values())) for model in apps.get_models())


def sweep():
    """One round of housekeeping, in which an error fails the test."""
    for each in SWEEPS:
        each()


def settle():
    assert wait_until_idle(20), "Background work did not finish"


_shop_rows = {}


@transaction.atomic
def published_shop():
    """Worked out once. Each of some 800 tests then gets a copy of its rows."""
    for model, rows in _shop_rows.items():
        model.objects.bulk_create(model(**deepcopy(row)) for row in rows)
    if not _shop_rows:
        write_draft(team := Team.objects.create(slug=SHOP.slug), SHOP)
        go_live(team, SHOP, by=None)
        models = [model for model in apps.get_app_config("definitions").get_models() if model is not Provider]
        _shop_rows.update({model: list(model.objects.values()) for model in models})
        _shop_rows[AuditEntry] = list(AuditEntry.objects.filter(action="release.published").values())
    return Team.objects.select_related("live_release").get(slug=SHOP.slug)


class Desk:
    """Cleo owns ORD-1 and ORD-2, and Nick ORD-9, each of $1,000. Refunds up to $500 are automatic.

    Olga and Omar are operators and approvers, Edda is an editor, and Remy a reviewer.
    """

    def __init__(self, url, model):
        self.url, self.model, self._chats = url, model, []
        Provider.objects.create(name="main", base_url=model.url, model="m", input_price=2, output_price=10)
        self.team = published_shop()
        RefundPolicy.objects.create(currency="USD", order_limit=500_00, customer_limit=500_00)
        self.cleo = Customer.objects.create(external_id="cleo", name="Cleo")
        self.order = add_order(self.cleo, "ORD-1", email="cleo@example.com")
        add_order(self.cleo, "ORD-2")
        add_order(Customer.objects.create(external_id="nick", name="Nick"), "ORD-9")
        self.olga, self.omar = staff("Olga", "operator", "approver"), staff("Omar", "operator", "approver")
        self.edda, self.remy = staff("Edda", "editor"), staff("Remy", "reviewer")

    def api(self, *roles):
        return Api(self.url, create_api_key(f"key{User.objects.count()}", roles))

    def chat(self, agent="", customer=None):
        """Cleo's socket on a new conversation."""
        conversation = open_conversation(customer or self.cleo, self.team)
        Conversation.objects.filter(pk=conversation.pk).update(agent=agent)
        return self.connect(conversation.pk)

    def anonymous_chat(self, agent=""):
        return self.chat(agent, Customer.objects.create())

    def connect(self, conversation_id, query=""):
        url = self.url.replace("http", "ws") + socket_path(conversation_id) + query
        self._chats.append(Chat(url, conversation_id))
        return self._chats[-1]

    def request_refund(self, amount, order="ORD-1"):
        """Have an agent request it in a new chat. Return the chat and the ledger row, if one was made."""
        chat = self.chat()
        self.model.will(hand_off("refunds"), refund(order, amount), "Done.")
        chat.ask(f"Please refund {amount} on {order}")
        settle()
        return chat, Refund.objects.filter(conversation=chat.id).first()

    def close(self):
        for chat in self._chats:
            chat.close()

    def run_team(self, spec):
        """Publish this team, and make it the one that `chat` opens."""
        self.team = import_team(spec)
        publish_team(self.team, by=None)
        self.team.refresh_from_db()
        return self.team
