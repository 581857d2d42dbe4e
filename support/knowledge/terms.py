"""Text as the terms that a search compares: English stems, and pairs of Chinese characters.

Articles store their terms, so a change to `article_terms` needs a migration that works them out again.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from Stemmer import Stemmer

from agents_app.guardrails.folding import fold

from .filler import ENGLISH_FILLER

TITLE_WEIGHT = 4
"""A word of the title or the keywords counts as this many of the body."""

_HAN = "\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0003134f"
_CHINESE = re.compile(f"[{_HAN}]+")
_WORD = re.compile(rf"[^\W_{_HAN}]+(?:'[a-z]+)?")
_ADDRESS = re.compile(r"https?://[!-~]+")


def stems(folded: str) -> list[str]:
    words = [word for word in _WORD.findall(_ADDRESS.sub(" ", folded)) if word not in ENGLISH_FILLER]
    found: list[str] = Stemmer("english", 0).stemWords(words)  # Cheap to make, and not safe to share.
    return found


def chinese_runs(folded: str) -> list[str]:
    return _CHINESE.findall(folded)


def pairs(run: str) -> Iterator[str]:
    """Overlapping pairs find a word without knowing where words end. A lone character stands for itself."""
    return (run[start : start + 2] for start in range(max(1, len(run) - 1)))


def terms(text: str) -> list[str]:
    folded = fold(text)
    return stems(folded) + [pair for run in chinese_runs(folded) for pair in pairs(run)]


def article_terms(title: str, keywords: str, body: str) -> str:
    """A line for each weight: the weight, then its terms. This is the form that is quickest to index."""
    weights = Counter(terms(body))
    naming = f"{title}\n{keywords}"
    characters = "".join(chinese_runs(fold(naming)))  # So that a word of one character finds a title.
    weights.update(dict.fromkeys([*terms(naming), *characters], TITLE_WEIGHT))
    lines = defaultdict(list)
    for term, weight in weights.items():
        lines[weight].append(term)
    return "\n".join(f"{weight} {' '.join(line)}" for weight, line in lines.items())


def weighted(stored: str) -> Iterator[tuple[int, list[str]]]:
    """Read back what `article_terms` made."""
    for line in stored.splitlines():
        weight, *found = line.split()
        yield int(weight), found
