"""Keywords match whole words in spaced scripts, and anywhere in Chinese or Japanese."""

import re
from functools import lru_cache

from .folding import Span, fold, unfolded_spans

_WORD_CHARACTER = "[0-9a-z\u00df-\u052f]"
# Markdown's marks are not shown, so they do not split a keyword. Within a word, a lone one may be a sign.
_MARKS_AT_A_SPACE = "[*_`]*"
_MARKS_IN_A_WORD = r"(?:\*\*|`)*"
MARKS = str.maketrans("", "", "*_`")


def find(keywords: tuple[str, ...], text: str) -> str | None:
    """Return the first keyword that the text holds."""
    match = _compile(keywords).search(fold(text))
    return match[0] if match else None


def spans(keywords: tuple[str, ...], text: str) -> list[Span]:
    return unfolded_spans(text, lambda folded: (hit.span() for hit in _compile(keywords).finditer(folded)))


def reach(keywords: tuple[str, ...]) -> int:
    """How many folded characters one match can span, Markdown's marks aside."""
    return max(len(fold(keyword)) for keyword in keywords)


@lru_cache(maxsize=512)
def _compile(keywords: tuple[str, ...]) -> re.Pattern[str]:
    longest_first = sorted((fold(keyword).strip() for keyword in keywords), key=len, reverse=True)
    return re.compile("|".join(map(_bounded, longest_first)))


def _bounded(keyword: str) -> str:
    before = f"(?<!{_WORD_CHARACTER})" if re.match(_WORD_CHARACTER, keyword[0]) else ""
    after = f"(?!{_WORD_CHARACTER})" if re.match(_WORD_CHARACTER, keyword[-1]) else ""
    if keyword != keyword.translate(MARKS):
        return before + re.escape(keyword) + after
    words = (_MARKS_IN_A_WORD.join(map(re.escape, word)) for word in keyword.split(" "))
    return before + f"{_MARKS_AT_A_SPACE} {_MARKS_AT_A_SPACE}".join(words) + after
