import re
from functools import cache, cached_property
from typing import Any

import re2
from django.utils import translation
from django.utils.functional import Promise

PLACEHOLDER = re.compile(r"%\((\w+)\)s")
MAX_DEPTH = 20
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

    def translate(self, text: str, depth: int = 0) -> str:
        for parts, phrase in zip(self._english, self._phrases, strict=True) if depth < MAX_DEPTH else ():
            if text.startswith(parts[0]) and (match := _pattern(*parts).fullmatch(text)):
                values: dict[str, str] = match.groupdict()
                for name in (each for each in values if each.startswith(_NESTED)):
                    values[name] = "\n".join(
                        self.translate(line, depth + 1) for line in values[name].split("\n")
                    )
                return str(phrase) % values
        return text


@cache
def _pattern(*parts: str) -> Any:
    """On RE2, so that no stored text can make it slow."""
    pieces = (f"(?P<{part}>{_VALUE})" if index % 2 else re2.escape(part) for index, part in enumerate(parts))
    return re2.compile("".join(pieces))
