"""A guardrail rule, and those of its checks that need nothing but a text."""

from collections.abc import Collection
from functools import cached_property
from typing import Literal, NamedTuple, Self, get_args

from pydantic import Field, model_validator

from agents_app.guardrails import keywords, patterns, personal_data
from agents_app.guardrails.language import Language
from agents_app.wording import either, gettext, pgettext

from .base import FieldFault, Label, LanguageCode, Slug, Term, Text, Value, check_pattern
from .conditions import Condition

Stage = Literal["input", "output", "tool_arguments", "tool_result"]
STAGES: tuple[Stage, ...] = get_args(Stage)
TOOL_STAGES: tuple[Stage, ...] = ("tool_arguments", "tool_result")
MASKED = "[masked]"


class RuleKind(NamedTuple):
    settings: tuple[str, ...]
    """The fields that only this kind reads. The first is needed."""
    stages: tuple[Stage, ...] = STAGES
    reads_words: bool = False
    """Its match has a place in the text, and so can be masked."""
    max_limit: int = 0


KINDS = {
    "keywords": RuleKind(("terms",), reads_words=True),
    "pattern": RuleKind(("terms",), reads_words=True),
    "personal_data": RuleKind(("detects",), reads_words=True),
    "length": RuleKind(("limit",), max_limit=100_000),
    "repetition": RuleKind(("limit",), ("input", "output"), max_limit=5),
    "flood": RuleKind(("limit",), ("input",), max_limit=29),
    "language": RuleKind(("languages",), ("input", "output")),
    "condition": RuleKind(("condition",), ("output", *TOOL_STAGES)),
    "judge": RuleKind(("question", "provider", "model")),
}
SETTINGS = {setting for kind in KINDS.values() for setting in kind.settings}


def _stage_in_words(stage: Stage) -> str:
    return {
        "input": pgettext("what a rule checks", "input"),
        "output": pgettext("what a rule checks", "output"),
        "tool_arguments": pgettext("what a rule checks", "tool arguments"),
        "tool_result": pgettext("what a rule checks", "tool result"),
    }[stage]


class RuleSpec(Value):
    name: Label = Field(min_length=1)
    stage: Stage
    tools: tuple[Slug, ...] = ()
    """For a rule on tools: only these. Empty means all."""
    kind: Literal[
        "keywords",
        "pattern",
        "personal_data",
        "length",
        "repetition",
        "flood",
        "language",
        "condition",
        "judge",
    ]
    terms: tuple[Term, ...] = Field(default=(), max_length=1000)
    detects: tuple[personal_data.Kind, ...] = ()
    limit: int | None = Field(default=None, ge=1)
    languages: tuple[LanguageCode, ...] = ()
    """Those allowed. On replies, empty means the one that the agent should be speaking."""
    condition: Condition = ""
    question: Text = ""
    """For the judge. Yes means that the rule is broken."""
    provider: Label = ""
    model: Label = ""
    action: Literal["block", "escalate", "mask", "flag"] = "block"
    reply: Text = ""
    """What the customer reads in place of an answer when the rule blocks."""
    reply_zh: Text = ""

    @model_validator(mode="after")
    def _check_settings(self) -> Self:
        kind = KINDS[self.kind]
        needed = kind.settings[0]
        if not getattr(self, needed) and (self.kind, self.stage) != ("language", "output"):
            raise FieldFault(needed, gettext("This kind of rule needs this"))
        for name in sorted(SETTINGS.difference(kind.settings)):
            if getattr(self, name):
                raise FieldFault(
                    name, gettext("A rule of the kind “%(kind)s” does not take this") % {"kind": self.kind}
                )
        if (self.limit or 0) > kind.max_limit:
            raise FieldFault(
                "limit",
                gettext("For this kind of rule it may be %(max_limit)s at most")
                % {"max_limit": kind.max_limit},
            )
        for pattern in self.terms if self.kind == "pattern" else ():
            try:
                check_pattern(pattern)
            except ValueError as error:
                raise FieldFault("terms", str(error)) from None
        return self

    @model_validator(mode="after")
    def _check_use(self) -> Self:
        kind = KINDS[self.kind]
        if self.stage not in kind.stages:
            stages = either(map(_stage_in_words, kind.stages))
            raise FieldFault(
                "stage",
                gettext("A rule of the kind “%(kind)s” can check only %(stages)s")
                % {"kind": self.kind, "stages": stages},
            )
        if self.tools and self.stage not in TOOL_STAGES:
            raise FieldFault("tools", gettext("Only a rule on tool arguments or results names tools"))
        if self.action == "mask" and not kind.reads_words:
            raise FieldFault("action", gettext("Only keywords, patterns and personal data can be masked"))
        if self.action == "block" and not self.reply:
            raise FieldFault("reply", gettext("A rule that blocks needs a reply for the customer"))
        return self

    @property
    def withholds(self) -> bool:
        return self.action in ("block", "escalate")

    @property
    def reads_words(self) -> bool:
        return KINDS[self.kind].reads_words

    def find(self, text: str, spared: Collection[str] = ()) -> str | None:
        """For a rule that reads words: the term or the kind of data that the text holds."""
        if self.kind == "personal_data":
            return next((kind for *_, kind in personal_data.find(self.detects, text, spared)), None)
        find = keywords.find if self.kind == "keywords" else patterns.find
        return find(self.terms, text)

    def masked(self, text: str, spared: Collection[str] = ()) -> str:
        if self.kind == "personal_data":
            hits = [
                (start, end, f"[{kind} ••••]")
                for start, end, kind in personal_data.find(self.detects, text, spared)
            ]
        elif self.find(text) is None:
            return text
        else:
            locate = keywords.spans if self.kind == "keywords" else patterns.spans
            # A match that cannot be traced back through folding takes the whole text with it.
            hits = [(*span, MASKED) for span in sorted(locate(self.terms, text)) or [(0, len(text))]]
        pieces, position = [], 0
        for start, end, label in hits:
            if start >= position:
                pieces += [text[position:start], label]
            position = max(position, end)
        return "".join(pieces) + text[position:]

    @cached_property
    def reach(self) -> int | None:
        """How many characters a match can span, or None when only the whole text can be judged."""
        if self.kind == "personal_data":
            return personal_data.reach(self.detects)
        return keywords.reach(self.terms) if self.kind == "keywords" else None

    def reply_in(self, language: Language) -> str:
        return self.reply_zh if language == "zh" and self.reply_zh else self.reply
