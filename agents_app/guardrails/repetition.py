"""Text that says one thing over and over."""

from collections.abc import Iterable
from itertools import takewhile

from .folding import fold

_STRETCH = 12
_ECHOES = 15


def is_one_phrase_repeated(text: str) -> bool:
    """In real prose nearly every stretch of a dozen characters is new."""
    folded = fold(text)
    stretches = [folded[start : start + _STRETCH] for start in range(len(folded) - _STRETCH + 1)]
    return bool(stretches) and len(set(stretches)) * _ECHOES <= len(stretches)


def times_in_a_row(text: str, earlier: Iterable[str]) -> int:
    """How often the text has now been sent. `earlier` is newest first."""
    gist = _gist(text)
    return 1 + sum(1 for _ in takewhile(lambda other: _gist(other) == gist, earlier))


def _gist(text: str) -> str:
    folded = fold(text)
    return "".join(filter(str.isalnum, folded)) or folded
