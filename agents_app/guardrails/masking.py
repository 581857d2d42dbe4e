"""Mask card and national ID numbers, and make text safe to store.

Masking cannot be undone, so a card needs an issuer's prefix and length as well as its checksum.
"""

import re
from collections.abc import Container, Iterator
from typing import Any

from stdnum import luhn
from stdnum.cn import ric
from stdnum.exceptions import ValidationError
from stdnum.us import ssn

from .folding import INVISIBLE

MIN_DIGITS, MAX_DIGITS = 9, 19
_SEPARATOR = rf"[\s._\-\u2010-\u2015\u2212\uff0d\uff0e{INVISIBLE}]"
_CHECK_LETTER = "[XxＸｘ]"  # Ends one Chinese ID number in eleven.
_RUN = re.compile(rf"\d(?:{_SEPARATOR}{{0,3}}\d){{8,}}(?:{_SEPARATOR}?{_CHECK_LETTER})?")
_GROUP = re.compile(rf"\d+(?:{_SEPARATOR}?{_CHECK_LETTER})?")
_RUN_CHARACTER = re.compile(rf"\d|{_SEPARATOR}|{_CHECK_LETTER}")
_SSN_LAYOUT = re.compile(r"\d{3}-\d{2}-\d{4}")
_ISSUED = re.compile(
    r"""
      4\d{12}(\d{3}){0,2}                                        # Visa
    | (5[1-5]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720)\d{12}   # Mastercard
    | 3[47]\d{13}                                                # American Express
    | 3(0[0-5]|[689]\d)\d{11,16}                                 # Diners Club
    | 35\d{14,17} | (2131|1800)\d{11}                            # JCB
    | (6[0245]\d\d|81[0-7]\d|9558|220[0-4])\d{12,15}             # UnionPay, Discover, RuPay, Mir
    | (50|5[6-8]|63|67)\d{10,17}                                 # Maestro
    """,
    re.VERBOSE,
)


def mask(text: str, spared: Container[str] = ()) -> str:
    """Return storable text without sensitive numbers, except those whose digits are `spared`."""
    text = _storable(text)
    pieces, position = [], 0
    for start, end, digits, label in _find(text):
        if digits not in spared:
            pieces += [text[position:start], label]
            position = end
    return "".join(pieces) + text[position:]


def mask_data(value: Any, spared: Container[str] = ()) -> Any:
    """Mask every key, string and number in JSON data."""
    if isinstance(value, dict):
        return {mask(key, spared): mask_data(item, spared) for key, item in value.items()}
    if isinstance(value, list):
        return [mask_data(item, spared) for item in value]
    masked = mask(str(value), spared)
    return value if masked == str(value) else masked


def sensitive_numbers(text: str) -> set[str]:
    """The digits of each number that `mask` would hide, in the form that `spared` takes."""
    return {digits for _, _, digits, _ in _find(text)}


def without_open_number(text: str) -> str:
    """Cut off a trailing number, which text still to come could make into a card."""
    end = len(text)
    for index in reversed(range(len(text))):
        if not _RUN_CHARACTER.match(text, index):
            break
        if text[index].isdecimal():
            end = index
    return text[:end]


def _storable(text: str) -> str:
    """PostgreSQL takes no NUL, and UTF-8 no lone surrogate."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "\ufffd")


def _find(text: str) -> Iterator[tuple[int, int, str, str]]:
    """Try each stretch of whole digit groups, since a card is often followed by its expiry date."""
    for run in _RUN.finditer(text):
        groups = [(*group.span(), _plain(group[0])) for group in _GROUP.finditer(text, *run.span())]
        is_phone = text[run.start() - 1 : run.start()] == "+"
        taken_until = 0
        for first, (start, _, _) in enumerate(groups):
            if start < taken_until:
                continue
            found, digits = None, ""
            for _, end, group in groups[first : first + MAX_DIGITS]:
                digits += group
                if len(digits) > MAX_DIGITS + 1:
                    break
                if len(digits) < (15 if is_phone and not first else MIN_DIGITS):
                    continue
                found = _identify(text, start, end, digits) or found
            if found:
                taken_until = found[1]
                yield found


def _plain(group: str) -> str:
    letter = "" if group[-1].isdecimal() else "X"
    return "".join(str(int(character)) for character in group if character.isdecimal()) + letter


def _identify(text: str, start: int, end: int, digits: str) -> tuple[int, int, str, str] | None:
    if _is_chinese_id(digits) or (_SSN_LAYOUT.fullmatch(text, start, end) and ssn.is_valid(digits)):
        return start, end, digits, "[ID ••••]"
    digits = digits.removesuffix("X")
    if _ISSUED.fullmatch(digits) and luhn.is_valid(digits):
        while not text[end - 1].isdecimal():
            end -= 1
        return start, end, digits, f"[card ••••{digits[-4:]}]"
    return None


def _is_chinese_id(digits: str) -> bool:
    # Not ric.is_valid: its table of places lacks districts that were renamed.
    if len(digits) != 18 or digits[6:8] not in ("19", "20") or ric.calc_check_digit(digits) != digits[-1]:
        return False
    try:
        ric.get_birth_date(digits)
    except ValidationError:
        return False
    return True
