"""Cut folded text into the tokens that the search index holds. A search asks for their beginnings.

| Text | Tokens | So it is found by |
| a word, a symbol or an emoji | itself | its start |
| a code, such as ord-1042 | each of its endings | any part |
| Chinese, or another script without spaces | each character with the next | any part |
"""

import re

UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
LETTER = rf"[^\W_{UNSPACED}]"
MAX_LENGTH = 12
MAX_TOKENS = 15_000
"""Of at most 48 bytes each, they fit the megabyte that a tsvector holds."""
ANYTHING = "*"
"""Stands for the tokens of a conversation that has too many, whose text is then read by every search."""

_PAIRS = re.compile(rf"(?=([{UNSPACED}]{{1,2}}))")
_CHAINS = re.compile(rf"{LETTER}+(?:[-_/]{LETTER}+)*")
_JOINTS = re.compile("[-_/]")
_SYMBOLS = re.compile("[$+<=>^|~¢-¥\u20a0-\u2bff\U0001f000-\U0001faff]")
_DIGIT = re.compile(r"\d")


def index_tokens(folded: str) -> str:
    tokens = set() if folded.isascii() else set(_PAIRS.findall(folded))
    tokens.update(_SYMBOLS.findall(folded))
    for chain in set(_CHAINS.findall(folded)):
        if chain.isalpha():
            tokens.add(chain[:MAX_LENGTH])
        elif _DIGIT.search(chain):
            tokens.update(chain[at : at + MAX_LENGTH] for at, first in enumerate(chain) if first.isalnum())
        else:
            tokens.update(word[:MAX_LENGTH] for word in _JOINTS.split(chain))
    return "'" + "' '".join(tokens if 0 < len(tokens) <= MAX_TOKENS else [ANYTHING]) + "'"


def query_tokens(folded: str) -> list[str]:
    """Text that holds `folded` has a token that begins with each of these."""
    pairs = _PAIRS.findall(folded)
    tokens = ([pair for pair in pairs if len(pair) == 2] or pairs) + _SYMBOLS.findall(folded)
    for chain in _CHAINS.findall(folded):
        if _DIGIT.search(chain):  # Its end tells it from other codes better than its start.
            tokens += [chain[:MAX_LENGTH], chain[-MAX_LENGTH:].lstrip("-_/")]
        else:
            tokens += [word[:MAX_LENGTH] for word in _JOINTS.split(chain)]
    return list(dict.fromkeys(tokens))
