"""The form in which text is compared, so that case, width and invisible characters hide nothing."""

import re
import unicodedata

INVISIBLE = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
_REPLACEMENTS = str.maketrans({"’": "'"} | dict.fromkeys(INVISIBLE, ""))
_WHITESPACE = re.compile(r"\s+")


def fold(text: str) -> str:
    return _WHITESPACE.sub(" ", unicodedata.normalize("NFKC", text).casefold().translate(_REPLACEMENTS))


def is_blank(text: str) -> bool:
    return not fold(text).strip()
