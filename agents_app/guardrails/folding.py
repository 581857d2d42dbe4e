"""The form in which text is compared, so that case, width and invisible characters hide nothing."""

import re
import unicodedata
from collections.abc import Callable, Iterable

INVISIBLE = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
_REPLACEMENTS = str.maketrans({"’": "'"} | dict.fromkeys(INVISIBLE, ""))
_WHITESPACE = re.compile(r"\s+")
_FOLDS_AS_ONE = re.compile(
    rf"[\s{INVISIBLE}]+|.[\u0300-\u036f\u1160-\u11ff\u3099\u309a\uff9e\uff9f]*", re.DOTALL
)

Span = tuple[int, int]


def fold(text: str) -> str:
    return _WHITESPACE.sub(" ", unicodedata.normalize("NFKC", text).casefold().translate(_REPLACEMENTS))


def is_blank(text: str) -> bool:
    return not fold(text).strip()


def unfolded_spans(text: str, search: Callable[[str], Iterable[Span]]) -> list[Span]:
    """Search the folded text, and return where each match lies in the original."""
    pieces = [(fold(match[0]), match.span()) for match in _FOLDS_AS_ONE.finditer(text)]
    origins = [span for folded, span in pieces for _ in folded]
    spans = search("".join(folded for folded, _ in pieces))
    return [(origins[start][0], origins[end - 1][1]) for start, end in spans if end > start]
