"""Regular expressions that staff type. RE2 runs each in linear time, whatever it is."""

from functools import lru_cache
from typing import Any

import re2

from agents_app.wording import gettext

from .folding import Span, fold, unfolded_spans


def find(patterns: tuple[str, ...], text: str) -> str | None:
    """Return the first pattern that matches the text."""
    folded = fold(text)
    return next((pattern for pattern in patterns if compile_pattern(pattern).search(folded)), None)


def spans(patterns: tuple[str, ...], text: str) -> list[Span]:
    compiled = list(map(compile_pattern, patterns))
    return unfolded_spans(
        text, lambda folded: (hit.span() for each in compiled for hit in each.finditer(folded))
    )


@lru_cache(maxsize=2048)
def compile_pattern(pattern: str) -> Any:
    options = re2.Options()
    options.case_sensitive = False
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        raise ValueError(
            gettext("“%(pattern)s” is not a valid pattern: %(reason)s")
            % {"pattern": pattern, "reason": error.args[0].decode()}
        ) from None
