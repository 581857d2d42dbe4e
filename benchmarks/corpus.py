"""Varied English and Chinese text that was not written for a search: Django's messages and CLDR's names."""

import random
from itertools import accumulate
from pathlib import Path

import django
from babel import Locale
from babel.messages.pofile import read_po


def _sentences() -> dict[str, list[str]]:
    english, chinese = [], []
    for path in sorted(Path(django.__file__).parent.rglob("zh_Hans/LC_MESSAGES/*.po")):
        with path.open("rb") as file:
            for message in read_po(file):
                if isinstance(message.id, str) and len(message.id.split()) > 3 and "%" not in message.id:
                    english.append(message.id[:120])
                    chinese.append(message.string[:60])
    return {"en": english, "zh": chinese}


def _names(language: str) -> list[str]:
    locale = Locale(language)
    tables = (locale.territories, locale.languages, locale.currencies, locale.scripts)
    return sorted({name for table in tables for name in table.values()})


class Corpus:
    """A message is a sentence and a few names, each drawn by Zipf's law, so hardly two are alike."""

    def __init__(self) -> None:
        self.random = random.Random(6)
        self.sentences = _sentences()
        self.names = {language: _names(language) for language in self.sentences}
        for texts in (*self.sentences.values(), *self.names.values()):
            self.random.shuffle(texts)
        self._weights = list(accumulate(1 / rank for rank in range(1, 10_000)))

    def _draw(self, texts: list[str], count: int) -> list[str]:
        return self.random.choices(texts, cum_weights=self._weights[: len(texts)], k=count)

    def message(self, language: str) -> str:
        parts = self._draw(self.sentences[language], 1) + self._draw(self.names[language], 3)
        self.random.shuffle(parts)
        return ("，" if language == "zh" else " ").join(parts)


def order_number(number: int) -> str:
    return f"SO-{number * 7_919_993 % 10**9:09}"
