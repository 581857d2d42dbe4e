"""Put questions, small talk and tool results into English or Chinese."""

import re
from typing import Any

from agents_app.guardrails.language import Language

from ..tools import ANSWER, CHANGE, REPLY
from .chat import Call

_GLOSSARY = {
    "order_id": ("order number", "订单号"),
    "amount": ("amount", "金额"),
    "email": ("e-mail address on the order", "下单时使用的邮箱"),
    "status": ("status", "状态"),
    "items": ("items", "商品"),
    "total": ("total", "总额"),
    "refundable": ("refundable", "可退金额"),
    "placed_at": ("placed on", "下单日期"),
    "carrier": ("carrier", "承运方"),
    "tracking_number": ("tracking number", "运单号"),
    "eta": ("expected on", "预计送达"),
    "delivered_at": ("delivered on", "送达日期"),
    "refunds": ("refunds", "退款"),
    "paid": ("paid", "已支付"),
    "shipped": ("shipped", "已发货"),
    "delivered": ("delivered", "已送达"),
    "cancelled": ("cancelled", "已取消"),
}
_MONEY_FIELDS = ("amount", "total", "refundable")
_REFUND_STATES = {
    "flagged": ("is waiting for a colleague to review it", "正在等待人工审核"),
    "approved": ("has been approved", "已批准"),
    "paying": ("is being paid", "正在打款"),
    "paid": ("has been paid", "已退回"),
    "rejected": ("was declined", "未获批准"),
    "failed": ("could not be paid", "打款失败"),
    "expired": ("has expired", "申请已过期"),
    "withdrawn": ("is withdrawn", "申请已撤回"),
}
_ERRORS = {
    "order_not_found": ("I can't find order **{}** on your account.", "您的账户下没有找到订单 **{}**。"),
    "email_needed": ("You are not signed in.", "您尚未登录。"),
    "sign_in_needed": ("Please sign in at the shop for that.", "请先登录商城再办理。"),
    "order_needed": ("You are not signed in. Please name the order.", "您尚未登录，请提供订单号。"),
    "no_match": ("I can't find order **{}** with that address.", "没有找到与该邮箱对应的订单 **{}**。"),
    "too_many_tries": (
        "That was too many tries. Please sign in at the shop, or ask for a person.",
        "尝试次数过多。请先登录商城，或回复“转人工”。",
    ),
    "nothing_waiting": ("No request on order **{}** is waiting.", "订单 **{}** 没有待审核的申请。"),
    "invalid_amount": ("That amount is not valid for order **{}**.", "该金额不适用于订单 **{}**。"),
    "over_balance": (
        "That is more than can be refunded on order **{}**.",
        "该金额超过了订单 **{}** 的可退金额。",
    ),
}
_BALANCE = ("On order **{}**, up to **{}** can be refunded.", "订单 **{}** 最多可退 **{}**。")
_NO_BALANCE = ("Nothing is left to refund on order **{}**.", "订单 **{}** 已没有可退金额。")
_FAILED = (
    "Sorry, that did not work. Please try again, or ask for a person.",
    "抱歉，这次没有办成。请再试一次，或回复“转人工”。",
)
_SMALL_TALK = {
    r"^(\[(photo|照片)\]\s*)+$": (
        "Thank you. I cannot see photos, but our team can.",
        "谢谢。我看不到照片，但人工客服可以看到。",
    ),
    r"\b(thanks?|thx|cheers)\b|谢": (
        "You're welcome! Is there anything else I can do?",
        "不客气！还有什么可以帮您？",
    ),
    r"\b(bye|goodbye)\b|再见|拜拜": ("Goodbye, and have a good day!", "再见，祝您生活愉快！"),
    r"\b(browsing|looking around|just looking)\b|看看|逛逛": (
        "Take your time, and ask me whenever you like.",
        "您慢慢看，有问题随时问我。",
    ),
    r"\b(are you an?|who are you|what can you)\b|^help\W*$|你是|能做什么": (
        "I'm an automated assistant. Tell me what you need, or ask for a person.",
        "我是自动客服。请告诉我您的需要，或回复“转人工”。",
    ),
    r"^(ok|okay|no|never ?mind)\b|\b(not|don'?t) (want|need)\b|^好的|不[用要想需]|算了": (
        "All right. Let me know if you need anything else.",
        "好的，如有其他需要请随时告诉我。",
    ),
    r"^(hi|hello|hey|good \w+|how are you)\b.{0,20}$|^([你您]好|在吗|嗨).{0,4}$": (
        "Hello! How can I help you today?",
        "您好！请问有什么可以帮您？",
    ),
}
_UNSURE = (
    "I'm not sure about that. Could you tell me more about what you need? You can also ask for a person.",
    "抱歉，我还不确定怎么回答。能再具体说说您的需要吗？您也可以回复“转人工”。",
)
_NO_TRANSLATION = (
    "I can't translate: I am the rehearsal model, and only match words. Connect a language model for that.",
    "我无法翻译：我是演练模型，只会匹配词语。接入语言模型后才能翻译。",
)
_TICKET = (
    "I have left this for our staff as ticket **{}**. They will follow it up.",
    "已为您提交工单 **{}**，工作人员会跟进处理。",
)
ONLY_TWO_LANGUAGES = "(The rehearsal model writes only English and Chinese.)"


class Wording:
    def __init__(self, language: Language) -> None:
        self._side = int(language == "zh")

    def small_talk(self, message: str) -> str | None:
        text = message.casefold()
        return next((self._say(*pair) for cue, pair in _SMALL_TALK.items() if re.search(cue, text)), None)

    def unsure(self) -> str:
        return self._say(*_UNSURE)

    def cannot_translate(self) -> str:
        return self._say(*_NO_TRANSLATION)

    def noted(self, value: str) -> str:
        return self._say("I have noted that: **{}**.", "已记下：**{}**。").format(value)

    def question(self, argument: str, description: str = "") -> str:
        if argument == "amount":
            return self._say("How much would you like back?", "请问您希望退多少金额？")
        # It has Chinese only for the desk's own names, but a description may give one in brackets.
        chinese = re.search(r"[(（]([\u4e00-\u9fff]+)[)）]", description)
        word = self._say(self._word(argument), chinese[1]) if chinese else self._word(argument)
        return self._say("Could you tell me the {}?", "请告诉我{}。").format(word)

    def already_asked(self) -> str:
        return self._say("I have made that request already.", "这项申请之前已经提交过了。")

    def balance(self, lookup: Call) -> str:
        amount = lookup.result["refundable"]
        english, chinese = _BALANCE if float(amount) else _NO_BALANCE
        return self._say(english, chinese).format(_order(lookup), _money(amount, lookup.result))

    def result(self, call: Call) -> str:
        result, order = call.result, _order(call)
        if "error" in result:
            return self._say(*_ERRORS.get(str(result["error"]), _FAILED)).format(order)
        if ANSWER in result:
            return str(result[ANSWER])
        if CHANGE in result:
            return self._say(
                "I have requested that. The outcome will appear here.", "已为您提交申请，结果会显示在这里。"
            )
        if isinstance(result.get(REPLY), dict):
            return self._listed(result[REPLY], order)
        if "ticket" in result:
            return self._say(*_TICKET).format(result["ticket"])
        if order and "amount" in result and result.get("status") in _REFUND_STATES:
            return self._refund(result | {"order_id": order})
        if "refunds" in result and "status" not in result:
            refunds = [self._refund(result | refund) for refund in result["refunds"]]
            return "\n\n".join(refunds) or self._say("I can see no refunds for you.", "您目前没有退款记录。")
        return self._listed(result, order)

    def _listed(self, result: dict[str, Any], order: str | None) -> str:
        if order:
            heading = self._say("Here is order **{}**:", "订单 **{}** 的情况如下：").format(order)
        else:
            heading = self._say("Here is the result:", "结果如下：")
        # The glossary's order, since a result's keys arrive sorted by name.
        names = [name for name in _GLOSSARY | result if result.get(name) not in (None, "", [])]
        colon = self._say(": ", "：")
        lines = [
            f"- {self._word(name).capitalize()}{colon}{self._value(name, result[name], result)}"
            for name in names
            if name not in ("order_id", "currency")
        ]
        return "\n".join([heading, "", *lines]) if lines else self._say("That is done.", "已办理。")

    def _value(self, name: str, value: Any, result: dict[str, Any]) -> str:
        if isinstance(value, list):
            return self._say("; ", "；").join(self._value(name, item, result) for item in value)
        if isinstance(value, dict) and name == "refunds":
            return f"{_money(value.get('amount'), result)} {self._refund_state(value)}"
        if isinstance(value, dict):
            return ", ".join(
                f"{self._word(key)} {self._value(key, item, result)}" for key, item in value.items()
            )
        if name in _MONEY_FIELDS:
            return _money(value, result)
        return self._word(str(value)) if name == "status" else str(value)

    def _refund(self, refund: dict[str, Any]) -> str:
        sentence = self._say(
            "Your refund of **{0}** on order **{1}** {2}.", "订单 **{1}** 的 **{0}** 退款{2}。"
        )
        return sentence.format(
            _money(refund["amount"], refund), refund["order_id"], self._refund_state(refund)
        )

    def _refund_state(self, refund: dict[str, Any]) -> str:
        status = str(refund.get("status"))
        return self._say(*_REFUND_STATES.get(status, (f"is {status}", status)))

    def _word(self, name: str) -> str:
        return self._say(*_GLOSSARY[name]) if name in _GLOSSARY else name.replace("_", " ")

    def _say(self, english: str, chinese: str) -> str:
        return (english, chinese)[self._side]


def _order(call: Call) -> str | None:
    return call.result.get("order_id") or call.arguments.get("order_id")


def _money(amount: Any, result: dict[str, Any]) -> str:
    return f"{amount} {result.get('currency', '')}".strip()
