"""A stand-in for a language model, so that the demo runs with no key. It matches words, and no more."""

from .model import RehearsalModel

__all__ = ["RehearsalModel"]
