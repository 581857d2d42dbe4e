"""Compare what a customer wrote with descriptions, by the words that they share."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from agents_app.guardrails.folding import fold

from .details import without_identifiers

MAX_REPEATS = 3
"""A word that a description repeats counts that many times, up to this."""
PAIR_WEIGHT = 0.5
STRESS = 3
"""How much more a word counts in the main point of a message."""

_COMMON_WORDS = """
    a about after again all already also am an and another any anything are as ask asks at back be been before
    but by bye can cannot conversation could customer d did do does don else fine for from get give go good
    goodbye got great had has have he hello help her here hey hi his how i if in into is it its just know let
    like ll m make me more morning my need needs new no not now of off ok okay on one or other our out pass
    person please question questions re real really request s see she should so some something sure t tell
    thank thanks that the their them then there these they this to told typical up us use ve very want
    wants was we what when whether which who why will with words would yes you your
"""
_COMMON = frozenset(_COMMON_WORDS.split())
_COMMON_CHINESE = re.compile(
    "[我你您]们?|请问|可以|什么|怎么|一下|[这那一]个|问题|谢谢|[的吗呢吧啊呀请是和或]"
)
_SYNONYMS = {
    "a refund": r"((my|our|the|some) )?money back|reimburse\w*|(?<=\d )back\b|pay me back"
    r"|(process|issue) (the|my) refund",
    "human": r"(real|live) (person|agent)|representative|(?<=ask for )a person|^(an? )?(agent|person)\W*$"
    r"|\b((speak|talk|chat|me)(ing)? (to|with)|contact(ing)?) (an? )?(some(one|body)|person|agent|staff)",
    "withdraw": r"\b(cancel|retract|take back)(?= (my|the|that) refund)",
    "撤回": r"撤销|取消(?=[^,。]{0,16}退款)(?!订单)",
    "hours": "what time",
    "offers": r"\b(deals|promo\w*|coupons?|on sale)\b",
    "colour": r"\bcolor",
    "退款": r"退钱|退费|退还|钱退[给回]?我?|退给?我|退回?(?= ?[¥$\d]|全)|(?<=全额)退款?",
    "退货": "不想要了",
    "营业时间": "(几点|什么时候)(上班|下班|开门|关门)|(上班|工作)时间",
    "优惠": "折扣|打折|促销",
    "机器人": "人工智能",
}
_EXAMPLES = re.compile(r"(?:such as|for example|例如|比如)(.*?)(?:[.?。](?!\d)|$)")
_TOKEN = re.compile(r"[a-z]+|[\u4e00-\u9fff]+")
_ENDING = re.compile(r"(?<=...)(ing|ed|ies|(?<!s)s|y)$")
_LOOSE_END = re.compile(r"(?<=...)e$|(?<=(.))\1$")


def normalise(text: str) -> str:
    text = fold(text)
    for word, variants in _SYNONYMS.items():
        text = re.sub(variants, word, text)
    return text


def terms(text: str) -> Counter[str]:
    """English stems, pairs of neighbouring words, and pairs of Chinese characters."""
    found: Counter[str] = Counter()
    plain = _COMMON_CHINESE.sub(",", without_identifiers(normalise(text), " number "))
    for phrase in re.split(r"[,.;:()!?]", plain):
        tokens = _TOKEN.findall(phrase)
        english = [token for token in tokens if token.isascii()]
        found.update(_stem(word) for word in english if word not in _COMMON)
        found.update(f"{_stem(a)} {_stem(b)}" for a, b in pairwise(english) if not {a, b} <= _COMMON)
        found.update(a + b for token in tokens if not token.isascii() for a, b in pairwise(token))
    return found


def keywords(text: str) -> set[str]:
    return {term for term in terms(text) if " " not in term}


def examples(description: str) -> list[str]:
    """What follows "such as". It says better than the rest which words to look for."""
    listed = ",".join(_EXAMPLES.findall(fold(description)))
    return [example.strip() for example in re.split(r"[,;()、]|\bor\b", listed) if example.strip()]


def scores(message: str, main_point: str, offered: Sequence[Counter[str]]) -> list[float]:
    """How well the terms of each description fit. A term counts for less the more descriptions have it."""
    totals = [0.0] * len(offered)
    stressed = terms(main_point)
    for term in terms(message):
        holders = [index for index, counts in enumerate(offered) if term in counts]
        for index in holders:
            weight = PAIR_WEIGHT if " " in term else min(offered[index][term], MAX_REPEATS)
            totals[index] += weight * (STRESS if term in stressed else 1) / len(holders)
    return totals


def _stem(word: str) -> str:
    return _LOOSE_END.sub("", _ENDING.sub("", word))
