"""Mask card and national ID numbers, and make text safe to store.

Masking cannot be undone, so a card needs an issuer's prefix and length as well as its checksum.
"""

import json
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from stdnum import ean, luhn
from stdnum.cn import ric
from stdnum.exceptions import ValidationError
from stdnum.us import ssn

from . import personal_data
from .folding import INVISIBLE

MAX_DIGITS = 19
_HYPHEN = r"[\-\u2010-\u2015\u2212\uff0d]"
_SEPARATOR = rf"(?:[\s._/\uff0e{INVISIBLE}]|{_HYPHEN})"
_GAP = rf"(?:,|{_SEPARATOR}{{0,4}})"  # A comma and a space make a list, not a number.
_CHECK_LETTER = "[XxＸｘ]"  # Ends one Chinese ID number in eleven.
_RUN = re.compile(rf"\d(?:{_GAP}\d){{8,}}(?:{_SEPARATOR}?{_CHECK_LETTER})?")
_GROUP = re.compile(rf"\d+(?:{_SEPARATOR}?{_CHECK_LETTER})?")
_RUN_CHARACTER = re.compile(rf"[\d,]|{_SEPARATOR}|{_CHECK_LETTER}")
_SSN_LAYOUT = re.compile(rf"\d{{3}}{_HYPHEN}\d{{2}}{_HYPHEN}\d{{4}}")
_ISSUED = re.compile(
    r"""
      4\d{12}(\d{3}){0,2}                                        # Visa
    | (5[1-5]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720)\d{12}   # Mastercard
    | 3[47]\d{13}                                                # American Express
    | 3(0[0-5]|[689]\d)\d{11,16}                                 # Diners Club
    | 35\d{14,17} | (2131|1800)\d{11}                            # JCB
    | (6[0245]\d\d|81[0-7]\d|9558|220[0-4])\d{12,15}             # UnionPay, Discover, RuPay, Mir
    | (8600|9704|9792|9860)\d{12}                                # Uzcard, Napas, Troy, Humo
    | (50|5[6-8]|63|67)\d{11,17}                                 # Maestro
    | (5018|5020|5038|5893|6304|6759|676[1-3])\d{8}              # Maestro's main ranges, at 12 digits
    """,
    re.VERBOSE,
)
# Twelve digits are far more often a tracking number, so the rest of Maestro's range needs a word for "card".
_SHORT_MAESTRO = re.compile(r"(50|5[6-8]|63|67)\d{10}")
_CARD_WORD = re.compile(r"(card|maestro|kaart|karte|carte|carta|cartão|tarjeta|卡|カード)\D{,30}\Z", re.I)
_JSON_TOKEN = re.compile(r'"((?:[^"\\]|\\.)*)"?|[^"\[\]{},:]+', re.S)


class _Hit(NamedTuple):
    start: int
    end: int
    digits: str
    label: str


def mask(text: str, spared: Collection[str] = ()) -> str:
    """Return storable text without sensitive numbers, except those within the `spared` digits."""
    text = _storable(text)
    pieces, position = [], 0
    for hit in _find(text):
        if not any(hit.digits in known for known in spared):
            pieces += [text[position : hit.start], hit.label]
            position = hit.end
    return "".join(pieces) + text[position:]


def mask_data(value: Any, spared: Collection[str] = ()) -> Any:
    """Mask every key, string and number in JSON data."""
    if isinstance(value, dict):
        return {mask(key, spared): mask_data(item, spared) for key, item in value.items()}
    if isinstance(value, list):
        return [mask_data(item, spared) for item in value]
    masked = mask(str(value), spared)
    return value if masked == str(value) else masked


def changed_json(text: str, change: Callable[[str], str]) -> str:
    """Change each string and number of JSON text, whole or broken. Its escapes would hide a match."""

    def changed(token: re.Match[str]) -> str:
        plain = token[0]
        if plain.startswith('"'):
            with suppress(ValueError):
                plain = json.loads(f'"{token[1]}"', strict=False)
        return token[0] if (after := change(plain)) == plain else json.dumps(after, ensure_ascii=False)

    return _JSON_TOKEN.sub(changed, text)


def sensitive_numbers(text: str) -> set[str]:
    """The digits of each number that `mask` would hide."""
    return {hit.digits for hit in _find(text)}


def digits_of(identifier: str) -> str:
    """An order or tracking number as `spared` takes it, so that it passes however it is grouped."""
    return "".join(str(int(character)) for character in identifier if character.isdecimal())


def identifiers_in(data: Any, keys: Collection[str], is_wanted: bool = False) -> set[str]:
    """The digits of what JSON data holds under these keys, alone or in a list, as `spared` takes them."""
    if isinstance(data, dict):
        return set().union(*(identifiers_in(item, keys, key in keys) for key, item in data.items()))
    if isinstance(data, list):
        return set().union(*(identifiers_in(item, keys, is_wanted) for item in data))
    return {digits_of(str(data))} if is_wanted else set()


def without_open_number(text: str) -> str:
    """Cut off a trailing number, which text still to come could make into a card."""
    end = len(text)
    for index in reversed(range(len(text))):
        if not _RUN_CHARACTER.match(text, index):
            break
        if text[index].isdecimal():
            end = index
    return personal_data.without_open_iban(text[:end])  # Half an IBAN can look like a card.


def _storable(text: str) -> str:
    """PostgreSQL takes no NUL, and UTF-8 no lone surrogate."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "\ufffd")


def _find(text: str) -> list[_Hit]:
    """The digits of an IBAN can pass as a card, and a rule on IBANs must get to see them whole."""
    hits = list(_candidates(text))
    if not (hits and (ibans := personal_data.find(["iban"], text))):
        return hits
    characters = list(text)
    for start, end, _ in ibans:
        characters[start:end] = "|" * (end - start)
    return list(_candidates("".join(characters)))


def _candidates(text: str) -> Iterator[_Hit]:
    """Try each stretch of whole digit groups, since a card is often followed by its expiry date."""
    for run in _RUN.finditer(text):
        if _is_usps_tracking(digits_of(run[0])):
            continue
        groups = list(_GROUP.finditer(text, *run.span()))
        taken_until = 0
        for index, group in enumerate(groups):
            if group.start() >= taken_until and len(group[0]) >= 3:
                hits = list(_hits_from(text, groups[index : index + MAX_DIGITS]))
                if hits:
                    taken_until = hits[-1].end
                    yield hits[-1]


def _hits_from(text: str, groups: list[re.Match[str]]) -> Iterator[_Hit]:
    """Each sensitive number that starts with the first group, shortest first."""
    start, digits = groups[0].start(), ""
    shortest_card = 15 if text[start - 1 : start] == "+" else 12  # Or it is a phone number.
    is_grouped_like_a_card = True
    for group in groups:
        group_digits = digits_of(group[0])
        digits += group_digits
        if len(digits) > MAX_DIGITS:
            return
        has_letter = not group[0][-1].isdecimal()
        if _is_chinese_id(digits + "X" * has_letter):
            yield _Hit(start, group.end(), digits, "[ID ••••]")
            continue
        end = group.start() + len(group_digits)
        if len(digits) == 9 and _SSN_LAYOUT.fullmatch(text, start, end) and ssn.is_valid(digits):
            yield _Hit(start, end, digits, "[ID ••••]")
        elif is_grouped_like_a_card and len(digits) >= shortest_card and _is_card(digits, text, start):
            yield _Hit(start, end, digits, f"[card ••••{digits[-4:]}]")
        # Only a card's last group is short. This tells it from a list of sizes or prices.
        is_grouped_like_a_card &= len(group[0]) >= 4


def _is_card(digits: str, text: str, start: int) -> bool:
    is_issued = _ISSUED.fullmatch(digits) or (
        _SHORT_MAESTRO.fullmatch(digits) and _CARD_WORD.search(text, max(0, start - 40), start)
    )
    return bool(is_issued and luhn.is_valid(digits))


def _is_usps_tracking(digits: str) -> bool:
    """These are printed in fours, so a stretch of one often passes as a card."""
    return bool(re.fullmatch(r"9[1-5]\d{20}", digits) and ean.calc_check_digit(digits[:-1]) == digits[-1])


def _is_chinese_id(digits: str) -> bool:
    # Not ric.is_valid: its table of places lacks districts that were renamed.
    if len(digits) != 18 or digits[6:8] not in ("19", "20") or ric.calc_check_digit(digits) != digits[-1]:
        return False
    try:
        ric.get_birth_date(digits)
    except ValidationError:
        return False
    return True
