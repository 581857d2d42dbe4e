"""Two tools of a small shop, and a team that has them."""

import json

from django.utils import timezone

from agents_app.definitions.secrets import encrypt
from agents_app.spec.validation import parse_team
from support.connectors.models import Change, HttpTool
from support.connectors.sending import wake_due_changes
from support.conversations.models import Event
from tests.helpers.desk import settle
from tests.helpers.provider import call

SECRET = "shop-key-5f1c9a"
ARGUMENTS = json.dumps(
    {
        "type": "object",
        "properties": {"order_id": {"type": "string"}, "reason": {"type": "string"}},
        "required": ["order_id"],
    }
)


def unsaved(name, url, **fields):
    secrets = encrypt(json.dumps({"Authorization": f"Bearer {SECRET}"}))
    usual = {"description": "Does it.", "arguments": ARGUMENTS, "encrypted_headers": secrets}
    return HttpTool(name=name, url=url, **usual | fields)


def add_tools(shop, **cancel_fields):
    order = f"{shop.url}/customers/{{customer.id}}/orders/{{order_id}}"
    titles = {"title": "Cancel order {order_id}", "title_zh": "取消订单 {order_id}"}
    return HttpTool.objects.bulk_create(
        [
            unsaved("track", order, keep="order.{state: state, order_id: id, note: note}"),
            unsaved("cancel", f"{order}/cancel", method="POST", **titles | cancel_fields),
        ]
    )


def team_with(*tools, **keys):
    agent = {"slug": "clerk", "name": "Clerk", "instructions": "Help.", "tools": tools or ["track", "cancel"]}
    return parse_team({"slug": "own", "name": "Own", "entry": "clerk", "agents": [agent], **keys})


def ask_to_cancel(desk, order_id="A-1", chat=None, **arguments):
    chat = chat or desk.chat()
    desk.model.will(call("cancel", order_id=order_id, **arguments), "I have asked for that.")
    chat.ask(f"Please cancel {order_id}")
    sweep()
    return chat, Change.objects.filter(conversation=chat.id).order_by("created_at").last()


def sweep():
    settle()
    wake_due_changes()
    settle()


def after_its_wait(change):
    Change.objects.filter(pk=change.pk, due_at__isnull=False).update(due_at=timezone.now())
    sweep()
    return status(change)


def status(change):
    settle()
    change.refresh_from_db()
    return change.status


def results(chat):
    return [event.data["result"] for event in Event.objects.filter(conversation=chat.id, kind="tool")]
