"""Find IBANs, phone numbers and e-mail addresses, for the rules that mask or block them.

An order number can have the digits of a phone number, so digits alone are rarely enough.
"""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import lru_cache
from typing import Literal

from stdnum import iban, numdb

from .folding import INVISIBLE

Kind = Literal["iban", "phone", "email"]
_Span = tuple[int, int]

# The longest match, and what must be read after it to know where it ends.
_REACH: dict[Kind, int] = {"iban": 64, "phone": 48, "email": 154}
_LABEL_REACH = 40

# Every pattern here reads the output of `_plain`.
_EMAIL = re.compile(r"[a-z0-9À-ɏ_][a-z0-9À-ɏ_.%+'-]{0,63}@[a-z0-9À-ɏ][a-z0-9À-ɏ.-]{0,62}\.[a-z]{2,24}")
_IMAGE_NAME = re.compile(r"@\dx\.(?:png|jpe?g|gif|webp|svg)\Z")

_IBAN_START = re.compile(r"(?:(?<![a-z0-9])|(?<=iban))([a-z]{2})(?=\d\d| \d\d )")
_IBAN_CHARACTER = r"(?:[\s.-]{0,3}[a-z0-9])"

_PHONE_START = re.compile(r"\(?\+ ?\d|(?<![a-z0-9])(?<![a-z0-9][-_/.])\(?\d|(?<=tel\.)\d|(?<=no\.)\d")
_PHONE_GROUP = re.compile(r"(?:\(?\+ ?|\) ?[.-]?| ?\(| ?- ?|[ ./])?(\d+)")
_PHONE_END = re.compile(r"(?: ?(?:x|ext\.? ?|转)\d{1,5})?(?![a-z0-9@%]|[-_/.:]\d| ?[€元円])")
_PHONE_DIGITS = range(7, 18)  # 15, and the 00 before a country code.
_LONGEST_PHONE = 32
_NEVER_A_PHONE = re.compile(
    r"""
      (19|20)\d\d[./-][01]?\d[./-][0-3]?\d(?![\d.]) | [0-3]?\d[./-][0-3]?\d[./-](19|20)\d\d(?!\d)  # Dates
    | \d\d[./-]\d\d[./-]\d\d(\ |\Z)
    | \+?\d+([ .]\d{3})*\.\d\d?\Z                # A price
    | \d{4}([ -]\d{4}){2}                        # A tracking or account number
    """,
    re.VERBOSE,
)
# These layouts are known by sight, even among other numbers.
_LAYOUTS = {
    "CN": re.compile(r"((00)?86[ -]?)?1[3-9]\d[ .-]?\d{4}[ .-]?\d{4}|[48]00[ -]\d{3,4}[ -]\d{3,4}"),
    "US": re.compile(r"((00)?1[ .-]?)?(\([2-9]\d\d\) ?-?|[2-9]\d\d[ .-])\d{3}[ .-]\d{4}"),
    "BR": re.compile(r"\(\d\d\) ?9?\d{4}-\d{4}"),
    "RU": re.compile(r"8 ?\(?\d{3}\)? ?\d{3}-\d\d-\d\d"),
}
_DIALLED_WITH_ZERO = re.compile(r"\(?0\d+\D.*")
_REGIONS_WITH_ZERO = ("CN", "GB", "DE", "FR", "IT", "NL", "BE", "CH", "JP", "KR", "TW", "AU", "IN")
_PHONE_LABEL = re.compile(
    r"""
    ( (?<![a-z])(t[eé]l([eé](phone|fono?))?|(cell)?phone|mobile|cell|fax|whatsapp|call|(reach|text)\ (me|us))
    | 电话 | 電話 | 手机号 | 手機號 | 座机 | 联系方式 | 致电 | 拨打 )
    ( number | no | is | me | us | back | at | on | [号码號碼番是为は\s:.*"=] )*\Z
    """,
    re.VERBOSE,
)
_OTHER_LABEL = re.compile(
    r"""
    ( (?<![a-z])(order|tracking|invoice|parcel|ref(erence)?|sku|isbn|usd|eur|cny|rmb)
    | 订单 | 訂單 | 单号 | 單號 | 编号 | 注文 | [\#$€£¥] )
    ( number | no | id | is | [号码號碼番是为は\ :._*"=] )*\Z
    """,
    re.VERBOSE,
)


def find(kinds: Collection[Kind], text: str, spared: Collection[str] = ()) -> list[tuple[int, int, Kind]]:
    """Return sorted spans that do not overlap. A number within the `spared` digits is left out."""
    plain, offsets = _plain(text)
    hits = [(start, end, kind) for kind in set(kinds) for start, end in _FINDERS[kind](plain)]
    spans: list[tuple[int, int, Kind]] = []
    taken_until = 0
    for start, end, kind in sorted(hits, key=lambda hit: (hit[0], -hit[1])):
        digits = _digits(plain[start:end])
        if start >= taken_until and (kind == "email" or not any(digits in known for known in spared)):
            spans.append((offsets[start], offsets[end - 1] + 1, kind))
            taken_until = end
    return spans


def reach(kinds: Collection[Kind]) -> int:
    """How many trailing characters of a growing text to hold back, not counting invisible ones."""
    return max((_REACH[kind] for kind in kinds), default=0)


def without_open_iban(text: str) -> str:
    """Cut off the digits of a trailing IBAN that text still to come could complete or spoil."""
    plain, offsets = _plain(text)
    for start in _IBAN_START.finditer(plain, max(0, len(plain) - _REACH["iban"])):
        length = _iban_length(start[1])
        if length and re.fullmatch(rf"{_IBAN_CHARACTER}{{,{length - 2}}}[\s.-]{{,3}}", plain[start.end() :]):
            return text[: offsets[start.end()]]
    return text


def _plain(text: str) -> tuple[str, Sequence[int]]:
    """The text in narrow lower case, and where each of its characters stood. `fold` loses the places."""
    if text.isascii():
        return text.lower(), range(len(text))
    offsets = [index for index, character in enumerate(text) if character not in INVISIBLE]
    return "".join(_plain_character(text[index]) for index in offsets), offsets


@lru_cache(maxsize=8192)
def _plain_character(character: str) -> str:
    if character.isdecimal():
        return str(int(character))
    if character == "\u2212" or unicodedata.category(character) == "Pd":
        return "-"
    narrow = unicodedata.normalize("NFKC", character).lower()
    return narrow if len(narrow) == 1 and not narrow.isdecimal() else character


def _digits(plain: str) -> str:
    return re.sub(r"\D", "", plain)


def _follows(label: re.Pattern[str], plain: str, start: int) -> bool:
    return bool(label.search(plain, max(0, start - _LABEL_REACH), start))


def _emails(plain: str) -> Iterator[_Span]:
    if "@" in plain:
        yield from (match.span() for match in _EMAIL.finditer(plain) if not _IMAGE_NAME.search(match[0]))


def _ibans(plain: str) -> Iterator[_Span]:
    for start in _IBAN_START.finditer(plain):
        if not (length := _iban_length(start[1])):
            continue
        window = plain[start.start() : start.start() + _REACH["iban"]]
        match = re.match(rf"{_IBAN_CHARACTER}{{{length}}}(?![a-z0-9])", window)
        if not match or match.end() == _REACH["iban"] or _follows(_OTHER_LABEL, plain, start.start()):
            continue
        # National checks are left out: they look banks up in lists that go stale.
        if iban.is_valid("".join(match[0].split()), check_country=False):
            yield start.start(), start.start() + match.end()


@lru_cache(maxsize=26 * 26)
def _iban_length(country: str) -> int:
    """Zero for a country that has no IBANs."""
    structure = numdb.get("iban").info(country.upper())[0][1].get("bban")
    return 4 + sum(map(int, re.findall(r"\d+", structure))) if structure else 0


def _phones(plain: str) -> Iterator[_Span]:
    taken_until = 0
    for first in _PHONE_START.finditer(plain):
        start = first.start()
        if start >= taken_until and (end := _phone_end(plain, start, taken_until)):
            if plain[start] == "(" and plain.count("(", start, end) > plain.count(")", start, end):
                start += 1
            yield start, end
            taken_until = end


def _phone_end(plain: str, start: int, taken_until: int) -> int | None:
    """Try each stretch of whole digit groups, since opening hours or a second number may follow."""
    ends, position, count = [], start, 0
    while (group := _PHONE_GROUP.match(plain, position)) and group.end() - start <= _LONGEST_PHONE:
        position, count = group.end(), count + len(group[1])
        if count in _PHONE_DIGITS and (end := _PHONE_END.match(plain, position)):
            ends.append(end)
    if not ends:
        return None
    is_labelled = _follows(_PHONE_LABEL, plain, start)
    if not is_labelled and _follows(_OTHER_LABEL, plain, start):
        return None
    is_first = start - 1 <= taken_until or not re.fullmatch(r"\d ", plain[start - 2 : start])
    numbers = [(plain[start : end.start()], end.end()) for end in reversed(ends)]
    numbers = [(number, end) for number, end in numbers if not _NEVER_A_PHONE.match(number)]
    for number, stop in numbers:
        if _is_phone(number if ")" in number else number.removeprefix("("), is_first):
            return stop
    # No numbering plan knows it, but it may be mistyped, local or new.
    for number, stop in numbers:
        if is_labelled or ("+" in number and len(_digits(number)) >= 10):
            return stop
    return None


def _is_phone(number: str, is_first: bool) -> bool:
    """`is_first` says that no other number runs into this one, as in a spaced tracking number."""
    if "+" in number:
        return _is_assigned(number, None)
    if any(layout.fullmatch(number) and _is_assigned(number, region) for region, layout in _LAYOUTS.items()):
        return True
    digits = _digits(number)
    if not (is_first and len(digits) >= 10 and _DIALLED_WITH_ZERO.fullmatch(number)):
        return False
    if digits.startswith("00"):
        return _is_assigned("+" + digits[2:], None)
    return len(digits) <= 12 and any(_is_assigned(digits, region) for region in _REGIONS_WITH_ZERO)


def _is_assigned(number: str, region: str | None) -> bool:
    import phonenumbers  # Only an install with a phone rule pays for loading it.

    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(number, region))
    except phonenumbers.NumberParseException:
        return False


_FINDERS: dict[Kind, Callable[[str], Iterator[_Span]]] = {"iban": _ibans, "phone": _phones, "email": _emails}
