"""How much of one text's wording another shares."""

import re

from .folding import fold

_UNSPACED = "\u3041-\u30ff\u4e00-\u9fff"
# Overlapping pairs of characters stand in for words where a script has no spaces.
_WORD = re.compile(rf"(?=([{_UNSPACED}]{{2}}))|([^\W{_UNSPACED}]{{4,}})")


def shared_wording(text: str, other: str) -> float:
    """The share of the longer words in `text` that `other` holds too."""
    words = _words(text)
    return len(words & _words(other)) / len(words) if words else 0


def _words(text: str) -> set[str]:
    return {pair or word for pair, word in _WORD.findall(fold(text))}
