"""Staff read Chinese, while the ledger, the audit log and the API keep to English."""

import ast
import re
from html import unescape
from pathlib import Path
from uuid import uuid4

import pytest
from django.contrib.auth.models import User
from django.utils import translation

from agents_app.definitions.rewording import reworded
from support import approvals, refunds
from support.accounts.actions import create_api_key
from support.accounts.models import AuditEntry
from support.approvals import reminders
from support.approvals.actions import decide
from support.approvals.models import ApproverLimit
from support.conversations.models import Customer
from support.core import money
from support.desk.models import Presence
from support.orders.models import Order
from support.refunds.models import Difference, Refund, RefundPolicy, RefundSettings
from tests.helpers.desk import browser_of, everything_stored, settle
from tests.helpers.fake_gateway import Fault
from tests.tickets.opening import add_ticket

from .ledger import APPROVE, REJECT, ago, raise_by_hand, reasons, request, set_policy, status

CHINESE = re.compile("[一-鿿]")
MARKUP = "<img src=x>"


def in_chinese(user):
    client = browser_of(user)
    client.defaults["HTTP_ACCEPT_LANGUAGE"] = "zh-CN"
    return client


def page_of(desk, refund):
    return in_chinese(desk.olga).get(f"/console/approvals/done/{refund.pk}/").text


def api_headers():
    key = create_api_key(f"key{User.objects.count()}", ["approver"])
    return {"Authorization": f"Bearer {key}", "Accept-Language": "zh-CN"}


def stored_sentences():
    sources = [Path(money.__file__)]
    sources += [path for app in (approvals, refunds) for path in Path(app.__file__).parent.rglob("*.py")]
    for node in (node for path in sources for node in ast.walk(ast.parse(path.read_text()))):
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "gettext_noop":
            yield node.args[0].value


def test_every_stored_sentence_is_recognised_as_itself():
    cause = "The gateway gave no reason."
    sentences = [each for each in stored_sentences() if each.endswith((".", "%(cause)s"))]
    assert len(sentences) > 100
    with translation.override("zh-hans"):
        for sentence in sentences:
            values = {name: f"${name}.00 (re_1)" for name in re.findall(r"%\((\w+)\)s", sentence)}
            expected = translation.gettext(sentence) % (values | {"cause": translation.gettext(cause)})
            assert CHINESE.search(translation.gettext(sentence)), sentence
            assert reworded(sentence % (values | {"cause": cause})) == expected


@pytest.mark.parametrize("state", Order.Status.values)
def test_reasons_are_shown_in_chinese_and_served_in_english(desk, client, state):
    decide(request(desk, 600).approval, REJECT, by=desk.omar)
    set_policy(order_states=[], customer_limit=1_00, daily_cap=2_00, two_approvers_above=3_00)
    Order.objects.update(status=state, refunded=5_00, placed_at=ago(days=40))
    RefundSettings.objects.update_or_create({"is_paused": True}, pk=1)
    key = uuid4()
    form = {"key": key, "amount": "10", "reason": "Goodwill"}
    in_chinese(desk.olga).post(f"/console/orders/{desk.order.pk}/raise-refund/", form)
    refund = Refund.objects.get(pk=key)

    page = page_of(desk, refund)
    shown = re.findall("<li>(.*?)</li>", re.search('<ul class="reasons">(.*?)</ul>', page)[1])
    assert len(shown) == 8
    assert not re.search("[a-z]", "".join(shown))
    assert "下单已有 40 天，超出 30 天的退货期限。" in shown
    assert "此申请由您发起，须由其他人审批。" in page
    assert client.get(f"/api/v1/refunds/{key}", headers=api_headers()).json()["flags"] == reasons(refund)
    assert not CHINESE.search(str([*Refund.objects.values(), *reasons(refund), refund.approval.title]))


def test_a_chinese_approver_stores_no_chinese_and_the_customer_is_told_in_english(desk, settings, client):
    settings.REFUND_GATEWAY = "manual"
    refund, olga = request(desk, 600), in_chinese(desk.olga)
    before = CHINESE.findall(everything_stored())
    olga.post(f"/console/decisions/{refund.approval_id}/approve/", {"amount": "550"})
    assert status(refund) == "paying"
    olga.post(f"/console/payouts/{refund.pk}/failed/")
    assert status(refund) == "failed"

    assert "财务反馈款项未能付出。" in page_of(desk, refund)
    assert "这笔退款的状态已是“打款失败”。" in olga.post(f"/console/payouts/{refund.pk}/failed/").text
    served = client.get(f"/api/v1/refunds/{refund.pk}", headers=api_headers()).json()
    assert served["problem"] == "Finance reported that it did not go out."
    assert "is approved in part" in everything_stored()
    assert CHINESE.findall(everything_stored()) == before


@pytest.mark.parametrize(
    ("amount", "console", "api"),
    [
        ("700", "不得超过申请的 $600.00", "at most the $600.00"),
        ("1.0001", "最多保留 2 位小数", "at most 2 decimal places"),
        ("600", "已超出您 $100.00 的审批额度", "over your limit of $100.00"),
    ],
)
def test_a_refusal_is_chinese_in_the_console_and_english_in_the_api(desk, client, amount, console, api):
    refund, headers, form = request(desk, 600), api_headers(), {"amount": amount}
    for user in User.objects.all():
        ApproverLimit.objects.create(approver=user, currency="USD", amount=100_00)
    answer = in_chinese(desk.olga).post(f"/console/decisions/{refund.approval_id}/approve/", form)
    assert console in answer.text
    answer = client.post(f"/api/v1/refunds/{refund.pk}/approve", form, "application/json", headers=headers)
    assert api in answer.json()["detail"]


@pytest.mark.parametrize("fault", [Fault.UNAVAILABLE, Fault.ACT_THEN_DROP])
def test_a_gateways_problem_is_shown_in_chinese(desk, remote, fault):
    remote.will(fault)
    refund = raise_by_hand(desk, 10)
    assert "If this lasts" in refund.problem
    for page in (page_of(desk, refund), in_chinese(desk.olga).get("/console/ledger/").text):
        assert "如持续出现" in page
        assert "If this lasts" not in page


def test_a_difference_is_shown_in_chinese_with_its_list_of_receipts(desk, stripe):
    refund, olga = raise_by_hand(desk, 10), in_chinese(desk.olga)
    stripe.add_refund("pi_ord1", 10_00, refund.pk)
    olga.post("/console/ledger/compare/")
    settle()
    difference = Difference.objects.get()
    olga.post(f"/console/differences/{difference.pk}/noted/")
    for page in (page_of(desk, refund), olga.get("/console/ledger/").text):
        assert re.search(r"Stripe 重复打款：\$10.00 \(\w+\)、\$10.00 \(\w+\)。", page)
    assert "has paid it more than once" in AuditEntry.objects.get(action="difference.noted").details["text"]


def test_peoples_words_are_escaped_and_never_reworded(desk):
    words = "Automatic refunds are paused."
    set_policy(two_approvers_above=1_00)
    Order.objects.filter(number="ORD-1").update(number=MARKUP, email=MARKUP)
    Customer.objects.update(name=MARKUP)
    User.objects.filter(pk=desk.omar.pk).update(first_name=MARKUP)
    refund, ticket, olga = request(desk, 600, MARKUP), add_ticket(desk, words), in_chinese(desk.olga)
    decide(refund.approval, APPROVE, by=desk.omar)
    Refund.objects.update(reason=words, problem=f"Stripe refused: {MARKUP}")
    pages = [
        page_of(desk, refund),
        olga.get(f"/console/tickets/open/{ticket.pk}/").text,
        olga.get(f"/console/orders/{desk.order.pk}/refund/").text,
        olga.post("/console/refunds/find-order/", {"order": f"{MARKUP}2"}).text,
    ]
    for page in pages:
        assert MARKUP not in page
        assert MARKUP in unescape(page)
    assert f"Stripe 拒绝退款：{MARKUP}" in unescape(pages[0])
    assert all(words in page for page in pages[:2])


def test_the_admin_names_a_policy_in_chinese_and_audits_it_in_english(desk):
    admin = in_chinese(User.objects.create_superuser("root"))
    url = f"/admin/refunds/refundpolicy/{RefundPolicy.objects.get().pk}/"
    form = {"currency": "USD", "order_limit": "1.001", "customer_limit": "1", "daily_cap": "1"}
    page = admin.post(f"{url}change/", form).text
    assert "USD 退款政策" in page
    assert "USD 金额最多保留 2 位小数。" in page
    admin.post(f"{url}change/", form | {"order_limit": "1"})
    admin.post(f"{url}delete/", {"post": "yes"})
    entries = AuditEntry.objects.filter(action__startswith="policy.")
    assert [entry.details["of"] for entry in entries] == ["USD refund policy"] * 2


def test_a_reminder_is_in_the_language_of_the_approvers_console(desk):
    approval = request(desk, 600).approval
    Presence.objects.create(user=desk.olga, language="zh-hans")
    message = reminders._message(desk.olga, [approval])
    assert message.subject == "有 1 项申请等待您审批"
    assert f"- 订单 ORD-1 的退款：$600.00。将于 {approval.expires_at.year}年" in message.body
