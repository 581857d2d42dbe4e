"""`{{ context.field }}` in text that staff write. Values are put in once, and never read as a template."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from agents_app.wording import gettext

from .conditions import value_at
from .context import as_text

_PLACEHOLDER = re.compile(r"\{\{\s*((?:context|output)\.[\w.]+)\s*\}\}")
_ATTEMPT = re.compile(
    r"\{\{\s*[^\W\d][^{}\n]{0,80}\}{0,2}|\{%[^%\n]{0,80}%\}|\{ ?(?:context|output)\.\w+ ?\}"
)


def fill(text: str, values: Mapping[str, Any], *, missing: str) -> str:
    return _PLACEHOLDER.sub(lambda match: as_text(value_at(values, match[1])) or missing, text)


def fill_known_lines(text: str, values: Mapping[str, Any]) -> str:
    """Leave out each line with a placeholder that has no value."""
    lines = [
        line
        for line in text.split("\n")
        if all(as_text(value_at(values, path)) for path in _PLACEHOLDER.findall(line))
    ]
    return fill("\n".join(lines), values, missing="").strip()


def placeholder_faults(text: str, known: Collection[str]) -> Iterator[str]:
    for attempt in dict.fromkeys(_ATTEMPT.findall(text)):
        match = _PLACEHOLDER.fullmatch(attempt)
        if not match or match[1] not in known:
            choices = ", ".join(f"{{{{ {path} }}}}" for path in known)
            yield gettext(
                "“%(attempt)s” cannot be filled in. Write one of these, and nothing more: %(choices)s"
            ) % {"attempt": attempt, "choices": choices}
