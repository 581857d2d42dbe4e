"""Make of a reply the small, plain data that a model may be given."""

import json
import math
from collections.abc import Collection
from typing import Any

import jmespath  # type: ignore[import-untyped]
from django.utils.translation import gettext_noop

from agents_app.runtime.tools import REPLY

from .base import Outcome, Verdict

MAX_KEPT_CHARACTERS = 8000
MAX_DEPTH = 30
_TOO_LARGE = gettext_noop("The reply is over %(limit)s characters. Ask for less, or keep a smaller part.")
DOES_NOT_FIT = gettext_noop("The reply does not have the part that the tool keeps.")


def parsed(text: str) -> Any:
    """What is not JSON stays text. The database's JSON has no NaN or infinity."""
    try:
        return json.loads(
            text,
            parse_constant=str,
            parse_float=lambda each: float(each) if math.isfinite(float(each)) else each,
        )
    except (ValueError, RecursionError):
        return text.strip()


def result_keys(keep: str) -> tuple[str, ...]:
    """What rules and context fields may name: the keys of an expression that ends in {key: …}."""
    node: Any = jmespath.compile(keep or "@").parsed
    while node["type"] in ("subexpression", "pipe"):
        node = node["children"][-1]
    pairs = node["children"] if node["type"] == "multi_select_dict" else []
    return (REPLY, *(f"{REPLY}.{pair['value']}" for pair in pairs))


def succeeded(data: Any, keep: str = "", secrets: Collection[str] = ()) -> Outcome:
    try:
        kept = jmespath.search(keep, data) if keep and data != "" else data
    except (TypeError, ValueError, ArithmeticError, RecursionError):  # Its own errors are ValueErrors.
        return Outcome(Verdict.DONE, DOES_NOT_FIT)
    if kept is None and data is not None:
        return Outcome(Verdict.DONE, DOES_NOT_FIT)
    if result := bounded(kept, secrets):
        return Outcome(Verdict.DONE, result=result)
    return Outcome(Verdict.DONE, _TOO_LARGE % {"limit": MAX_KEPT_CHARACTERS})


def bounded(data: Any, secrets: Collection[str] = ()) -> dict[str, Any]:
    """Empty past the limit. Nothing is cut short: half a list misleads, and half a card escapes masking."""
    size = 0
    try:
        for piece in json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).iterencode(data):
            if (size := size + len(piece)) > MAX_KEPT_CHARACTERS:
                return {}
        return {REPLY: _without(secrets, data, MAX_DEPTH)}
    except RecursionError:
        return {}


def _without(secrets: Collection[str], data: Any, depth: int) -> Any:
    """A shop may quote the headers that it was sent."""
    if depth < 0:
        raise RecursionError
    if isinstance(data, dict):
        return {_without(secrets, key, 0): _without(secrets, item, depth - 1) for key, item in data.items()}
    if isinstance(data, list):
        return [_without(secrets, item, depth - 1) for item in data]
    if isinstance(data, float) and not math.isfinite(data):
        return str(data)
    for secret in secrets:
        if secret in str(data):
            data = str(data).replace(secret, "[secret]")
    return data
