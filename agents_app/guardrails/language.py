"""Tell Chinese from English, the two languages that fixed messages come in."""

import re
from typing import Literal

Language = Literal["en", "zh"]

_HAN = re.compile("[\u4e00-\u9fff]")
_KANA = re.compile("[\\u3041-\\u30fa]")
_WORD = re.compile(r"(?<![\w-])[A-Za-z']{2,}(?![\w-])", re.ASCII)


def detect_language(text: str) -> Language | None:
    """Return None when the text gives no hint, as an order number or "ok" alone does not."""
    if _KANA.search(text):
        return "en"  # Japanese shares characters with Chinese, and is better served by English.
    characters, words = len(_HAN.findall(text)), len(_WORD.findall(text))
    if characters and characters >= words:
        return "zh"
    return "en" if words > 1 else None
