"""Put a stored English sentence, such as why a refund was flagged, into the reader's language.

It is matched against the catalogue's sentences, so the API and exports keep one wording whoever caused it.
"""

from functools import cache
from pathlib import Path

from babel.messages.mofile import read_mo
from django.conf import settings
from django.utils.translation import get_language, gettext_lazy, to_locale

from .phrasebook import PLACEHOLDER, Phrasebook


def reworded(text: str) -> str:
    """Text that is no sentence of ours, such as a gateway's, comes back as it is."""
    language = get_language() or settings.LANGUAGE_CODE
    return text if language == settings.LANGUAGE_CODE else _sentences(language).translate(str(text))


@cache
def _sentences(language: str) -> Phrasebook:
    with Path(settings.LOCALE_PATHS[0], to_locale(language), "LC_MESSAGES", "django.mo").open("rb") as file:
        sources = [each.id for each in read_mo(file) if isinstance(each.id, str) and not each.context]
    # One with a per cent sign of its own is worded where it is shown.
    sentences = [
        each for each in sources if each.endswith((".", "%(cause)s")) and "%" not in PLACEHOLDER.sub("", each)
    ]
    sentences.sort(key=lambda source: -len(PLACEHOLDER.sub("", source)))  # The closest fit first.
    return Phrasebook(*map(gettext_lazy, sentences))
