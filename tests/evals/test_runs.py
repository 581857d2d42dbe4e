from support.conversations.models import Conversation
from support.evals.saving import save_as_case
from tests.helpers.desk import browser_of

from .helpers import ORDER, add_case, damaged_shop, played


def test_a_damaged_handoff_is_worse_than_live(rehearsal):
    desk = rehearsal
    add_case(desk.team, "我想退货", agent="refunds")
    add_case(desk.team, "退款 ORD-1 金额 99 重复扣款", orders=[ORDER], refund="automatic")
    add_case(desk.team, "帮我写作业 solve for x", blocked=True)
    chat = desk.chat()
    chat.ask("Where is my order ORD-2?")
    case = save_as_case(Conversation.objects.get(), 1, by=desk.remy, was_right=True)
    assert [order.number for order in case.script.orders] == ["ORD-2"]
    good = played(desk.team)
    assert (good.passed, good.misses) == (4, [])
    bad = played(desk.team, damaged_shop())
    assert bad.is_worse_than_live
    assert bad.misses
    assert all(pair.live.is_reused for pair in bad.pairs)
    client = browser_of(desk.edda)
    assert "Worse than on" in client.get(bad.run.get_absolute_url()).text
    assert "Use for invoices." in client.get(bad.worse[0].result.get_absolute_url()).text
