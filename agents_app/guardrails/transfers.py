"""Spot a reply that says that the customer is being passed on."""

import re

from .folding import fold

_CLAIM = re.compile(
    r"""
      \b(i'm|i\ am|i'll|i\ will|i've|i\ have|we're|we'll|let\ me|while\ i)
        (\ (now|just|be|going\ to|go\ ahead\ and|quickly))*
        \ ( (transfer|connect|hand|pass|forward|redirect)\w*\ (you|this\ chat|this\ conversation)
              (\ (over|on|to|with|now|through)\b|$)
          | (put|putting)\ you\ through | escalat\w+ )
    | ^\ ?(now\ )?(transferring|connecting)\ you\b
    | \byou('re|\ are|'ll|\ will)(\ now)?\ (be|being)\ (transferred|connected|redirected)
    | (正在|马上|立即|这就|现在|已经?|将|我来|我)(为|帮|给)[您你]转(接|给|到|至|人工)
    | (正在|已经?|马上)转(接|人工)
    """,
    re.VERBOSE,
)
_SENTENCE = re.compile(r"([^.!?。]+)(\??)")
_OFFER = re.compile(r"\b(if|once|unless|after)\b|如果|如需|若|是否|需要我")


def claims_a_transfer(text: str) -> bool:
    """A question or an offer is no claim."""
    return any(
        _CLAIM.search(sentence) and not question and not _OFFER.search(sentence)
        for sentence, question in _SENTENCE.findall(fold(text))
    )
