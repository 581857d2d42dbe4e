"""Words that people read, for code that must not import Django."""

from collections.abc import Callable, Iterable

_gettext: Callable[[str], str] = str
_pgettext: Callable[[str, str], str] = lambda context, text: text  # noqa: E731


def translate_with(plain: Callable[[str], str], in_context: Callable[[str, str], str]) -> None:
    global _gettext, _pgettext
    _gettext, _pgettext = plain, in_context


def gettext(text: str) -> str:
    """In the reader's language, once `translate_with` has been called. Never for what a model reads."""
    return _gettext(text)


def pgettext(context: str, text: str) -> str:
    return _pgettext(context, text)


def gettext_noop(text: str) -> str:
    """For a sentence that is stored in English, and put into the reader's language when it is shown."""
    return text


def listed(items: Iterable[str]) -> str:
    return pgettext("between the items of a list", ", ").join(items)


def either(items: Iterable[str]) -> str:
    return pgettext("between alternatives", " or ").join(items)


def labelled(label: object, text: object) -> str:
    """Either may be blank."""
    return pgettext("after a label", ": ").join(str(part) for part in (label, text) if part)


def with_full_stop(text: object) -> str:
    return str(text) + pgettext("ends a sentence", ".")
