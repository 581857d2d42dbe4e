import re
from functools import cache, cached_property
from typing import Any

import re2
from django.utils import translation
from django.utils.functional import Promise

PLACEHOLDER = re.compile(r"%\((\w+)\)s")
_NESTED = ("cause", "phrase")
_VALUE = r"(?:“[^”]*”|[^“])*?"  # It never ends inside a quoted name.


class Phrasebook:
    """Translates stored English, by finding the first of these phrases that it was made from.

    A placeholder whose name starts with `cause` or `phrase` holds others of them, one a line. Any other
    holds data, which stays as it is.
    """

    def __init__(self, *phrases: Promise) -> None:
        self._phrases = phrases

    @cached_property
    def _english(self) -> list[list[str]]:
        with translation.override(None):
            return [PLACEHOLDER.split(str(phrase)) for phrase in self._phrases]

    def translate(self, text: str) -> str:
        for parts, phrase in zip(self._english, self._phrases, strict=True):
            if text.startswith(parts[0]) and (match := _pattern(*parts).fullmatch(text)):
                return str(phrase) % {
                    name: "\n".join(map(self.translate, value.split("\n")))
                    if name.startswith(_NESTED)
                    else value
                    for name, value in match.groupdict().items()
                }
        return text


@cache
def _pattern(*parts: str) -> Any:
    """On RE2, so that no stored text can make it slow."""
    pieces = (f"(?P<{part}>{_VALUE})" if index % 2 else re2.escape(part) for index, part in enumerate(parts))
    return re2.compile("".join(pieces))
