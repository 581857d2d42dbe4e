"""Tell asking for something from mentioning it. In doubt, the customer has not asked."""

import re

from . import details
from .words import keywords, normalise

_CLAUSE_BREAK = re.compile(
    r"[;!?。]|[,.](?!\d)|(?<!\d),|(?<=了)(?![吗没])|\b(?:and|but|so|because)\b"
    r"|(?<!think )(?<!sure )(?<!mean )(?<!said )(?=\b(?:i want|i need|i'd like|i would like)\b)"
    r"|(?<!you )(?=\bplease [a-z])"
)
_DOUBT = re.compile(
    r"\b(?:never ?mind|changed my mind|any (?:update|news)|where is it|what if|unless|otherwise)\b"
    r"|(?:^|[.!?] )if\b(?! possible)|算了|如果|要是|否则|到账|进度"
)
_NOT_ASKING = re.compile(
    r"\b(?:where|when|why|what|whether|status|policy|yet|already|asked|requested|promised|how (?:long|much)"
    r"|(?<!withdraw )(?:my|the|that|your) refund|are you|instead of|rather than|if(?! possible)|might"
    r"|maybe|pending|which|check\w*|see|seeing|track\w*|know|wait\w*|expect\w*|guarantee|eligible|news|updates?)\b"
    r"|到哪|什么|多久|多少|政策|规则|状态|是否|了吗|了没|已经|申请过|查|你是"
)
_NEGATION = (
    r"(?:\b(?:no|not|never|dont|without|cancel|withdraw|stop|was|were|got|been|did|received)\b|n't"
    r"|[不别没]|无需|取消|撤回)"
)
_NEGATED_AFTER = re.compile(r"\b(?:not|no longer|isn't) (?:needed|necessary|wanted|required)|不[用要需必]")
_ASIDE = re.compile(
    r"\[(?:photo|照片)\]"
    r"|(?:(?:do not|don'?t) (?:want|need)|thanks? (?:you )?for|不[用要想需]|谢谢你)[^,.;!?。]*"
)
_SAME_ONE = re.compile(
    r"\b(?:refund|for|on) (?:it|this|that)\b|\b(?:this|that|same) order|[这该此那][个笔]?订?单"
)
_ANOTHER_ONE = re.compile(r"\b(?:another|other|different|second)\b|另|别的|其他")
_ASSENT = re.compile(r"(?:yes|yeah|sure|ok|okay|好的?|是的?|对|嗯)(?:,? please)?\W*")
_WISH = re.compile(r"\b(?:want|need|i'd like|would like|please|can i|(?:can|could) you)\b|我[想要]|帮我|申请")
_ANSWER_WORDS = keywords(
    "order number id amount refund full whole entire everything only sorry yuan dollars rmb cny usd "
    "订单号 金额 全额退款 全部退款 退款全额 全款 全退 块钱 就退款 就行 美元"
)


def clauses(text: str) -> list[str]:
    return [clause.strip() for clause in _CLAUSE_BREAK.split(normalise(text)) if clause.strip()]


def asking_clause(text: str, triggers: set[str]) -> str | None:
    """The clause that asks for what the triggers name, unless the text also doubts or declines it."""
    mentions = [clause for clause in clauses(text) if keywords(clause) & triggers]
    if not mentions or _DOUBT.search(normalise(text)):
        return None
    negated = re.compile(f"{_NEGATION}.*(?:{'|'.join(triggers)})")
    patterns = (negated, _NEGATED_AFTER, _NOT_ASKING)
    if any(pattern.search(clause) for clause in mentions for pattern in patterns):
        return None
    return ", ".join(mentions)


def is_plain_answer(text: str) -> bool:
    """Whether the text supplies a detail, as "ORD-1" or "just 20, please" does, and starts nothing new."""
    if _ASSENT.fullmatch(normalise(text)):
        return True  # It supplies nothing, but leaves the question open.
    if _DOUBT.search(normalise(text)) or _NOT_ASKING.search(normalise(text)):
        return False
    finders = (details.identifiers, details.counts, details.amounts, details.dates, details.means_everything)
    return any(
        any(find(clause) for find in finders)
        and keywords(clause) <= _ANSWER_WORDS
        and not re.search(_NEGATION, clause)
        for clause in clauses(text)
    )


def main_point(text: str) -> str:
    """The clauses that hold a wish or an amount. The others tend to be the story behind it."""
    return ", ".join(clause for clause in clauses(text) if _WISH.search(clause) or details.amounts(clause))


def means_another(text: str) -> bool:
    return bool(_ANOTHER_ONE.search(normalise(text)))


def means_the_same_one(text: str) -> bool:
    return bool(_SAME_ONE.search(normalise(text))) and not means_another(text)


def topic(text: str) -> str:
    """The text without what the customer declines or gives thanks for."""
    return _ASIDE.sub("", normalise(text))
