"""Put a stored English sentence, such as why a refund was flagged, into the reader's language.

It is matched against the catalogue's sentences, so the API and exports keep one wording whoever caused it.
"""

import re
from functools import cache
from pathlib import Path
from typing import Any

import re2
from babel.messages.mofile import read_mo
from django.conf import settings
from django.utils.translation import get_language, to_locale

_PLACEHOLDER = re.compile(r"%\((\w+)\)s")
_NESTED = "cause"
"""A placeholder of this name holds another sentence. All others hold data, which stays as it is."""


def reworded(text: str) -> str:
    """Text that is no sentence of ours, such as a gateway's, comes back as it is."""
    language, text = get_language(), str(text)
    if language == settings.LANGUAGE_CODE or not text:
        return text
    fixed, patterns = _catalogue(language)
    if text in fixed:
        return fixed[text]
    for opening, pattern, wording in patterns:
        if text.startswith(opening) and (match := pattern.fullmatch(text)):
            values = match.groupdict()
            if _NESTED in values:
                values[_NESTED] = reworded(values[_NESTED])
            return wording % dict(values)
    return text


@cache
def _catalogue(language: str) -> tuple[dict[str, str], list[tuple[str, Any, str]]]:
    with Path(settings.LOCALE_PATHS[0], to_locale(language), "LC_MESSAGES", "django.mo").open("rb") as file:
        messages = [(each.id, each.string) for each in read_mo(file)]
    sentences = {
        source: wording
        for source, wording in messages
        if isinstance(source, str) and isinstance(wording, str) and source.endswith((".", f"%({_NESTED})s"))
    }
    with_values = [source for source in sentences if _PLACEHOLDER.search(source)]
    with_values.sort(key=lambda source: -len(_PLACEHOLDER.sub("", source)))  # The closest fit first.
    return sentences, [(*_pattern(source), sentences[source]) for source in with_values]


def _pattern(source: str) -> tuple[str, Any]:
    parts = _PLACEHOLDER.split(source.replace("%%", "%"))
    pieces = (f"(?P<{part}>.*?)" if index % 2 else re2.escape(part) for index, part in enumerate(parts))
    return parts[0], re2.compile("(?s)" + "".join(pieces))
