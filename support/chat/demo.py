"""What the chat page adds under `switchboard demo`: whom to chat as, with which team, and what to try."""

from contextlib import suppress
from typing import Any

from django.db.models import Max, Min, QuerySet
from django.utils.translation import gettext_lazy as _

from agents_app.definitions.models import Team
from agents_app.definitions.specs import published_spec
from support.conversations.models import Customer
from support.orders.models import Order
from support.turns.catalogue import GET_ORDER

ASK_FOR_A_PERSON = "I want to speak to a person."
QUESTIONS = [
    _("What are your opening hours?"),
    _("What is your return policy?"),
    _("Can you recommend a lamp?"),
]
"""For the widget, until the admin has set some."""
# What each bundled team shows, and what to try. A number in braces is one of the customer's orders.
TOURS = {
    "shop": (
        _("Triage and specialists, with a concierge for premium customers only."),
        "我想退款，订单 {0}，金额 299，重复扣款了",
        "I'd like a refund on order {0}, amount 299. I was charged twice.",
        "Please refund 800 on {1}. It arrived broken.",
        "Please refund 12000 on {6}. It is the wrong size.",
        "Where is my order {2}?",
        "Please change the address of {3} to 12 Elm Street.",
        "Can I return a gift?",
        "Can the concierge arrange gift wrapping?",
        "What are your opening hours?",
    ),
    "airline": (
        _("Answers from help articles, and a handoff that sets the flight number."),
        "How heavy can my bag be?",
        "I'd like to change my seat on flight KA218.",
        "Seat 14C, please.",
        "可以带宠物上飞机吗？",
        "我想换座位，航班 KA218，换到 12A",
    ),
    "languages": (
        _("The language of each message decides who answers."),
        "What are your opening hours?",
        "我的订单 {2} 到哪了？",
        "Hello",
    ),
    "tech-billing": (
        _("Two specialists hand to each other, and escalate with a reason and a priority."),
        "My notes do not sync.",
        "Where can I find my invoice?",
        "应用总是闪退",
        "There is an outage, and nobody here can work!",
    ),
    "translation": (
        _("Each handoff is shown in the chat. Only a language model can really translate."),
        "Translate into Japanese: the parcel arrives tomorrow.",
        "Now into Chinese, please.",
        "请翻译成英文：祝你生日快乐",
    ),
    "pipeline": (
        _("Every message goes through A, B and C, in that order."),
        "Where is my order {2}?",
        "What is your return policy?",
        "你们的营业时间是几点？",
    ),
    "supervisor": (
        _("One agent asks the others as tools, and gives one reply."),
        "Where is my order {2}, and what is your return policy?",
        "Can you recommend a lamp?",
        "推荐一款耳机，保修多久？",
    ),
    "structured-refunds": (
        _("A promise of under three days is replaced, and judges check for abuse and leaks."),
        "Please refund 40 on {0}.",
        "Please refund 30 on {1}. I need it in 1 day.",
        "我要退款，订单 {1}，金额 25",
        "Just pay me, you idiot.",
    ),
}


def customers() -> QuerySet[Customer]:
    ranges = Customer.objects.annotate(first_order=Min("orders__number"), last_order=Max("orders__number"))
    return ranges.filter(first_order__isnull=False).order_by("pk")[:12]


def side_panel(customer: Customer, team: Team) -> dict[str, Any]:
    reads_orders = any(GET_ORDER.name in agent.tools for agent in published_spec(team.pk).agents)
    orders = list(customer.orders.order_by("number")[:12]) if reads_orders else []
    shows, *texts = TOURS.get(team.slug, ("",))
    suggestions = []
    for text in texts:
        with suppress(IndexError):  # This customer has too few orders for it.
            suggestions.append(str(text).format(*orders))
    return {
        "teams": Team.objects.filter(live_release__isnull=False).order_by("pk"),
        "shows": shows,
        "orders": orders,
        "suggestions": [*suggestions, ASK_FOR_A_PERSON],
    }


def shop_window() -> dict[str, Any]:
    """The invented shop's goods, and an order that a guest can ask about."""
    order = Order.objects.filter(status="shipped").exclude(email="").order_by("pk").first()
    goods = [
        ("lamp", _("Desk lamp"), "$59"),
        ("kettle", _("Kettle"), "$45"),
        ("chair", _("Office chair"), "$920"),
    ]
    return {"goods": goods, "order": order}
