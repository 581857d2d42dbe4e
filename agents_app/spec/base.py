"""The kinds of text and value that a spec is made of."""

import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints

from agents_app.guardrails import patterns
from agents_app.guardrails.folding import is_blank
from agents_app.guardrails.language import LANGUAGES
from agents_app.wording import gettext, gettext_noop, listed

SLUG_PATTERN = r"^[a-z][a-z0-9_-]*$"
SLUG_RULE = gettext_noop("Start with a letter, and use only lower-case letters, digits, - and _")
FIELD_PATTERN = r"^[a-z][a-z0-9_]*$"
FIELD_RULE = gettext_noop("Start with a letter, and use only lower-case letters, digits and _")
MAX_SLUG = 50  # Providers allow a tool name 64 characters, "transfer_to_" included.
MAX_NAME = 100
MAX_LINE = 1000
MAX_TEXT = 20_000


class FieldFault(ValueError):
    """A fault that shows only beside other fields, but belongs to one."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


def _tidy(text: str) -> str:
    if "\0" in text:
        raise ValueError(gettext("Text may not hold a NUL character"))
    return text.replace("\r\n", "\n")


def _matching(pattern: str, rule: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.match(pattern, text):
            raise ValueError(gettext(rule))
        return text

    return AfterValidator(check)


def _not_blank(term: str) -> str:
    if is_blank(term):
        raise ValueError(gettext("A term may not be blank"))
    return term


def check_pattern(pattern: str) -> str:
    if patterns.compile_pattern(pattern).search(""):
        raise ValueError(
            gettext("“%(pattern)s” matches the empty text, so it would match everything")
            % {"pattern": pattern}
        )
    return pattern


def _language(code: str) -> str:
    if code and code not in LANGUAGES:
        raise ValueError(
            gettext("“%(code)s” is not a language code. Choose from %(names)s")
            % {"code": code, "names": listed(LANGUAGES)}
        )
    return code


Slug = Annotated[str, StringConstraints(max_length=MAX_SLUG), _matching(SLUG_PATTERN, SLUG_RULE)]
OptionalSlug = Annotated[
    str, StringConstraints(max_length=MAX_SLUG), _matching(f"$|{SLUG_PATTERN}", SLUG_RULE)
]
FieldName = Annotated[str, StringConstraints(max_length=MAX_SLUG), _matching(FIELD_PATTERN, FIELD_RULE)]
Label = Annotated[str, StringConstraints(max_length=MAX_NAME), AfterValidator(_tidy)]
Text = Annotated[str, StringConstraints(max_length=MAX_TEXT), AfterValidator(_tidy)]
Line = Annotated[
    str,
    StringConstraints(max_length=MAX_LINE),
    _matching(r"[^\r\n]*\Z", gettext_noop("Write this on one line")),
    AfterValidator(_tidy),
]
Term = Annotated[Line, AfterValidator(_not_blank)]
Pattern = Annotated[Term, AfterValidator(check_pattern)]
Choice = Annotated[Label, _matching(r"[^,()\r\n]+\Z", gettext_noop("A choice may hold no comma or bracket"))]
LanguageCode = Annotated[str, AfterValidator(_language)]


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True, allow_inf_nan=False)
