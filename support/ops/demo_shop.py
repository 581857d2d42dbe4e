"""The demo's invented shop: staff, customers, orders, and past conversations made by real turns."""

import json
import secrets
from datetime import timedelta
from itertools import count
from uuid import uuid4

from django.conf import settings
from django.contrib.auth.models import Group, User
from django.core.management import CommandError
from django.utils import timezone

from agents_app.definitions.models import Team
from support.conversations.actions import open_conversation, post_customer_message
from support.conversations.models import Customer, Proof
from support.core.background import wait_until_idle
from support.desk.models import CannedReply
from support.environment.install import DATABASE_FILE, DEMO_MARKER, write_private
from support.orders.models import Order
from support.refunds.models import RefundPolicy

from . import demo_teams

POLICY = {
    "order_limit": 500_00,
    "customer_limit": 500_00,
    "daily_cap": 5_000_00,
    "two_approvers_above": 10_000_00,
}
CUSTOMERS = [
    ("Li Na 李娜", "CNY"),
    ("Cleo Martin", "USD"),
    ("Wang Wei 王伟", "CNY"),
    ("Sam Okafor", "USD"),
    ("Chen Jing 陈静", "CNY"),
    ("Maya Singh", "USD"),
]
# Each customer's orders, in turn: status and age in days. The first two can be refunded in the tour.
ORDERS = [
    ("delivered", 6),
    ("delivered", 12),
    ("shipped", 2),
    ("paid", 0),
    ("cancelled", 20),
    ("delivered", 45),
    ("delivered", 9),
]
GOODS = {
    "CNY": [
        ("降噪耳机", 899),
        ("意式咖啡机", 1299),
        ("羊毛大衣", 1080),
        ("机械键盘", 869),
        ("空气净化器", 1599),
    ],
    "USD": [("Standing desk", 849), ("Espresso machine", 1190), ("Office chair", 920), ("Road bike", 1450)],
}
SMALL_GOODS = {
    "CNY": [("保温杯", 129), ("台灯", 199), ("瑜伽垫", 89)],
    "USD": [("Desk lamp", 59), ("Kettle", 45)],
}
# The last order of each is large enough to need two approvers.
LARGE_GOODS = {"CNY": [("真皮沙发", 12_800)], "USD": [("Fitted kitchen", 12_400)]}
CARRIERS = {"CNY": ("顺丰速运", "SF"), "USD": ("UPS", "1Z")}
# By customer. The first is left without a past, for the tour.
PAST = [
    (1, ["Hi, what are your opening hours?", "Thanks! And where is my order ORD-8833?"]),
    (2, ["我的订单 ORD-8843 到哪了？", "谢谢"]),
    (2, ["我要退款，订单 ORD-8842，金额 60，收到的时候有破损"]),
    (3, ["Can you do my homework? Solve for x: 2x + 3 = 9", "Fine. Do you ship abroad?"]),
    (4, ["发票抬头写错了，我要找人工客服"]),
    (5, ["Please refund 45 on ORD-8872, it stopped working. My card is 4242 4242 4242 4242."]),
]
CANNED = [
    (
        "hello",
        "Hello {customer}, this is {operator}. I have read your chat, so you need not repeat anything.",
        "{customer}您好，我是{operator}。之前的对话我已经看过，您不用重复说明。",
    ),
    ("photo", "Could you attach a photo of the damage?", "方便上传一张破损处的照片吗？"),
    ("wait", "One moment please, I am checking that for you.", "请稍等，我正在为您核实。"),
    ("bye", "Is there anything else that I can help with?", "请问还有其他可以帮您的吗？"),
]


def read_logins() -> dict[str, str]:
    """Empty until the shop is whole."""
    marker = settings.HOME / DEMO_MARKER
    logins: dict[str, str] = json.loads(marker.read_text() or "{}") if marker.exists() else {}
    return logins


def clear() -> None:
    """Mark the home as the demo's, and drop what an interrupted first start left there."""
    write_private(settings.HOME / DEMO_MARKER, "{}")
    for path in settings.HOME.glob(f"{DATABASE_FILE}*"):
        path.unlink()


def load() -> dict[str, str]:
    """Fill an empty database, and return each login's password."""
    logins = {name: secrets.token_urlsafe(9) for name in ("admin", "operator")}
    User.objects.create_superuser("admin", password=logins["admin"], first_name="Ada")
    operator = User.objects.create_user("operator", password=logins["operator"], first_name="Olga")
    operator.groups.set(Group.objects.filter(name__in=["operator", "approver"]))
    for currency in GOODS:
        RefundPolicy.objects.create(currency=currency, **POLICY)
    customers = [_add_customer(index, name, currency) for index, (name, currency) in enumerate(CUSTOMERS)]
    CannedReply.objects.bulk_create(
        CannedReply(shortcut=name, text=en, text_zh=zh) for name, en, zh in CANNED
    )
    demo_teams.add_missing()
    _hold_past_conversations(customers, Team.objects.get(slug=demo_teams.SHOP))
    write_private(settings.HOME / DEMO_MARKER, json.dumps(logins))
    return logins


def _add_customer(index: int, name: str, currency: str) -> Customer:
    email = f"{name.split()[0].lower()}@example.com"
    customer = Customer.objects.create(external_id=f"demo-{index + 1}", name=name, email=email)
    carrier, prefix = CARRIERS[currency]
    for position, (number, (status, age)) in enumerate(zip(count(8821 + 10 * index), ORDERS)):
        goods = (GOODS, SMALL_GOODS, LARGE_GOODS)[position // 3][currency]
        item, price = goods[(index + position) % len(goods)]
        placed_at = timezone.now() - timedelta(days=age, hours=index + 1)
        order = Order(
            number=f"ORD-{number}", customer=customer, email=email, status=status, placed_at=placed_at
        )
        order.currency, order.total, order.items = currency, price * 100, f"1 × {item}"
        order.payment_ref = f"pay_demo_{number}"
        if status in ("shipped", "delivered"):
            order.carrier, order.tracking_number = carrier, f"{prefix}{number * 104_729_113}"
        if status == "delivered":
            order.delivered_at = placed_at + timedelta(days=3)
        elif status != "cancelled":
            order.eta = (placed_at + timedelta(days=4)).date()
        order.save()
    return customer


def _hold_past_conversations(customers: list[Customer], team: Team) -> None:
    chats = [(open_conversation(customers[index], team, proof=Proof.DEMO), texts) for index, texts in PAST]
    for turn in range(max(len(texts) for _, texts in chats)):
        for conversation, texts in chats:
            if turn < len(texts):
                post_customer_message(conversation.pk, texts[turn], uuid4())
        if not wait_until_idle(60):
            raise CommandError("The demo's conversations did not finish. Run the command again.")
