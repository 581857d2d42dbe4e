"""Find identifiers, dates and amounts in a customer's words."""

import re
from collections.abc import Sequence

from agents_app.guardrails import personal_data
from agents_app.guardrails.folding import fold

ADDRESS = "[email ••••]"
"""As a masking rule leaves one."""
_IDENTIFIER = re.compile(
    r"""(?<![a-z0-9])(?!(?:usd|cny|rmb|eur|gbp)\d)(?:
          [a-z]{1,6}(?:-[a-z]*\d[a-z0-9]*)+ | [a-z]{1,4}\d{3,}[a-z0-9]* | \d{8,}
        | (?:(?<=\#)|(?<=order\ )|(?<=number\ )|(?<=订单)|(?<=订单\ )|(?<=单号)|(?<=单号\ ))\d{3,}
    )""",
    re.VERBOSE,
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_TIMES_AND_MASKS = re.compile(r"\d+(?:[-/:]\d+)+|\d+\.\d+\.\d+|\[[^\[\]]*\]|[a-z]{3,9}\.? \d\d?, ?20\d\d")
_NUMBER = re.compile(r"(?<![\d.])(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?![.,]?\d)")
_SIGN = r"(?:[¥$€£]|usd|cny|rmb|eur|gbp)"
_LABEL_BEFORE = re.compile(rf"(?:{_SIGN}|amount(?: is| of)?|金额[是为]?)[ :=]*$")
_UNIT_AFTER = re.compile(rf" ?(?:{_SIGN}|元|块|美元|dollars?|yuan|euros?|bucks)")
_LEAD_IN = re.compile(r"(?:^|[,;§]|退款|就|\b(?:refund|of|for|me|just|only|get|want|like|it's|it is))[ :]*$")
_LEAD_OUT = re.compile(
    r" ?(?:$|[,.;!?。§(吧到给]|订单|退款"
    r"|(?:for|on|from|to|a? ?refund\w*|please|because|as|it|i|order|thanks|then|will do)\b)"
)
_PRICE_BEFORE = re.compile(
    r"(?:paid|costs?|total(?: is| was| of)?|worth|it was|花了|付了|总共|-) ?"  # What it cost, or a minus.
    rf"{_SIGN}?$"
)
_SCALE_AFTER = re.compile(r" ?(?:[%百千万]|(?:k|hundred|thousand)\b)")
_EVERYTHING = re.compile(
    r"\b(?:(?:full|whole|entire) (?:amount|refund|order|price|thing)|in full"
    r"|fully refund|refund everything)\b"
    r"|\ball of it\b|^(?:all|everything|full)(?:,? please)?\W*$|全额|全款|全退|全部退|退款?全部|^全部\W*$"
)


def identifiers(text: str) -> list[str]:
    return [found.upper() for found in _IDENTIFIER.findall(fold(text))]


def without_identifiers(folded: str, placeholder: str) -> str:
    return _IDENTIFIER.sub(placeholder, folded)


def without_addresses(text: str) -> str:
    for start, end, _ in reversed(personal_data.find(["email"], text)):
        text = f"{text[:start]}{ADDRESS}{text[end:]}"
    return text


def shaped_like(example: str, text: str) -> list[str]:
    """Codes with letters and digits where the example has them: 7F for 12A."""
    shape = re.sub(r"\d+|[a-z]", lambda run: r"\d+" if run[0].isdigit() else "[a-z]", re.escape(example))
    return [found.upper() for found in re.findall(rf"(?<![a-z0-9]){shape}(?![a-z0-9])", fold(text))]


def dates(text: str) -> list[str]:
    return _DATE.findall(text)


def counts(text: str) -> list[int]:
    return [int(value) for _, value, _ in _numbers(text) if value.is_integer()]


def amounts(text: str) -> list[float]:
    """Numbers that are marked as money, or that stand alone and so count nothing else."""
    return [
        value
        for before, value, after in _numbers(text)
        if not _PRICE_BEFORE.search(before)
        and not _SCALE_AFTER.match(after)
        and (
            _LABEL_BEFORE.search(before)
            or _UNIT_AFTER.match(after)
            or (_LEAD_IN.search(before) and _LEAD_OUT.match(after))
        )
    ]


def means_everything(text: str) -> bool:
    return bool(_EVERYTHING.search(fold(text)))


def wants_everything(texts: Sequence[str]) -> bool:
    """Whether the first text that says how much says "all of it" in place of a figure."""
    for text in texts:
        if amounts(text) or means_everything(text):
            return not amounts(text)
    return False


def _numbers(text: str) -> list[tuple[str, float, str]]:
    """Each number that is no part of an identifier or a date, between the words around it."""
    plain = _TIMES_AND_MASKS.sub(" date ", without_identifiers(fold(text), "§"))
    return [
        (plain[: found.start()][-30:], float(found[0].replace(",", "")), plain[found.end() :][:30])
        for found in _NUMBER.finditer(plain)
    ]
