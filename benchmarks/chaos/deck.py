from collections.abc import Iterator, Mapping
from random import Random
from typing import TypeVar

T = TypeVar("T")


def deal(copies: Mapping[T, int], seed: str) -> Iterator[T]:
    """Shuffled deck after shuffled deck. Unlike dice, it gives even a short run every kind."""
    random, cards = Random(seed), [card for card, count in copies.items() for _ in range(count)]
    while True:
        yield from random.sample(cards, len(cards))
