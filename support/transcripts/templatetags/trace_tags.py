"""A transcript's labels and a turn's trace, which are stored in English, in the reader's language."""

from django import template
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from agents_app.definitions.phrasebook import Phrasebook
from agents_app.guardrails.language import LANGUAGES

register = template.Library()

_KINDS = Phrasebook(
    pgettext_lazy("kind of event", "Customer"),
    pgettext_lazy("kind of event", "Agent"),
    pgettext_lazy("kind of event", "Operator"),
    pgettext_lazy("kind of event", "Refund"),
    pgettext_lazy("kind of event", "Change"),
    pgettext_lazy("kind of event", "Handoff"),
    pgettext_lazy("kind of event", "Tool call"),
    pgettext_lazy("kind of event", "Context"),
    pgettext_lazy("kind of event", "Guardrail"),
    pgettext_lazy("kind of event", "Flag"),
    pgettext_lazy("kind of event", "Escalation"),
    pgettext_lazy("kind of event", "Takeover"),
    pgettext_lazy("kind of event", "Handback"),
    pgettext_lazy("kind of event", "Resolution"),
    pgettext_lazy("kind of event", "Revision"),
    pgettext_lazy("kind of event", "Left queue"),
    pgettext_lazy("kind of event", "Rating"),
    pgettext_lazy("kind of event", "Note"),
)
_STEPS = Phrasebook(
    pgettext_lazy("in a trace", "message %(number)s"),
    pgettext_lazy("in a trace", "the reply"),
    pgettext_lazy("in a trace", "the sample"),
    pgettext_lazy("in a trace", "the supervisor's question"),
    pgettext_lazy("in a trace", "the arguments of %(tool)s"),
    pgettext_lazy("in a trace", "the result of %(tool)s"),
    pgettext_lazy("in a trace", "passed"),
    pgettext_lazy("in a trace", "interrupted"),
    pgettext_lazy("in a trace", "replied"),
    pgettext_lazy("in a trace", "replied, %(phrase)s"),
    pgettext_lazy("in a trace", "called %(tool)s, %(phrase)s"),
    pgettext_lazy("in a trace", "called %(tool)s"),
    pgettext_lazy("in a trace", "judged yes"),
    pgettext_lazy("in a trace", "judged no"),
    pgettext_lazy("in a trace", "the judge said yes"),
    pgettext_lazy("in a trace", "matched “%(term)s”"),
    pgettext_lazy("in a trace", "matched what has since been masked"),
    pgettext_lazy("in a trace", "%(count)s characters, over %(limit)s"),
    pgettext_lazy("in a trace", "one phrase over and over"),
    pgettext_lazy("in a trace", "the same text %(count)s times in a row"),
    pgettext_lazy("in a trace", "%(count)s messages within a minute"),
    pgettext_lazy("in a trace", "written in %(phrase)s"),
    pgettext_lazy("in a trace", "could not check: %(phrase)s"),
    pgettext_lazy("in a trace", "%(condition)s holds"),
    pgettext_lazy("in a trace", "“%(field)s” is not a number"),
    pgettext_lazy("in a trace", "it took too long"),
    pgettext_lazy("in a trace", "an internal error"),
    pgettext_lazy("in a trace", "the call took too long"),
    pgettext_lazy("in a trace", "the connection failed"),
    pgettext_lazy("in a trace", "the stream failed"),
    pgettext_lazy("in a trace", "the answer was empty"),
    pgettext_lazy("in a trace", "the answer was cut off"),
    pgettext_lazy("in a trace", "the answer was cut off (finish reason: %(reason)s)"),
    pgettext_lazy("in a trace", "the answer is not a stream of events"),
    pgettext_lazy("in a trace", "the answer ran past %(limit)s characters"),
    pgettext_lazy("in a trace", "the answer repeated or made up an internal note"),
    pgettext_lazy("in a trace", "the agent must hand off, and answered instead"),
    pgettext_lazy("in a trace", "the judge said neither yes nor no"),
    *map(_, LANGUAGES.values()),
)


@register.filter
def step_in_words(text: str) -> str:
    return _STEPS.translate(text)


@register.filter
def kind_in_words(kind: str) -> str:
    return _KINDS.translate("Tool call" if kind == "tool" else kind.replace("_", " ").capitalize())
