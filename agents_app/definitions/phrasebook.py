import re
from functools import cached_property

from django.utils import translation
from django.utils.functional import Promise

_PLACEHOLDER = re.compile(r"%\\\((\w+)\\\)s")  # As `re.escape` leaves it.
_VALUE = r"(?P<\1>(?:“[^”]*”|[^“])+?)"  # It never ends inside a quoted name.


class Phrasebook:
    """Translates stored English that `reworded` may not: it is no sentence, or staff may have written it.

    The first phrase that fits is used. A placeholder whose name starts with `phrase` holds another of them.
    """

    def __init__(self, *phrases: Promise) -> None:
        self._phrases = phrases

    @cached_property
    def _patterns(self) -> list[re.Pattern[str]]:
        with translation.override(None):
            english = [re.escape(str(phrase)) for phrase in self._phrases]
        return [re.compile(_PLACEHOLDER.sub(_VALUE, each)) for each in english]

    def translate(self, text: str) -> str:
        for pattern, phrase in zip(self._patterns, self._phrases, strict=True):
            if match := pattern.fullmatch(text):
                return str(phrase) % {
                    name: self.translate(value) if name.startswith("phrase") else value
                    for name, value in match.groupdict().items()
                }
        return text
