from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from agents_app.spec.base import MAX_LINE, MAX_NAME, MAX_TEXT
from agents_app.spec.rules import KINDS, SETTINGS, TOOL_STAGES, RuleSpec

from .parts import Part
from .providers import Provider
from .teams import Agent, Team

_ACTION_WORDS = {
    "block": pgettext_lazy("rule's action", "block"),
    "escalate": pgettext_lazy("rule's action", "escalate"),
    "mask": pgettext_lazy("rule's action", "mask"),
    "flag": pgettext_lazy("rule's action", "flag"),
}


class Rule(Part):
    team = models.ForeignKey(Team, models.CASCADE, verbose_name=_("team"), related_name="rules")
    agent = models.ForeignKey(
        Agent,
        models.CASCADE,
        verbose_name=_("agent"),
        null=True,
        blank=True,
        help_text=_("Leave blank for the whole team."),
    )
    name = models.CharField(_("name"), max_length=MAX_NAME, help_text=_("Staff see it in transcripts."))
    stage = models.CharField(
        pgettext_lazy("guardrail rule", "checks"),
        max_length=20,
        default="input",
        choices=[
            ("input", _("Customers' messages")),
            ("output", _("Agents' replies")),
            ("tool_arguments", _("What agents pass to tools")),
            ("tool_result", _("What tools return")),
        ],
        help_text=_("A rule on replies turns streaming off, unless it is on keywords or personal data."),
    )
    tools = models.JSONField(
        _("only these tools"), default=list, blank=True, help_text=_("Tick none for every tool.")
    )
    kind = models.CharField(
        _("looks for"),
        max_length=20,
        default="keywords",
        choices=[
            ("keywords", _("Keywords")),
            ("pattern", _("Patterns (RE2)")),
            ("personal_data", _("Personal data")),
            ("length", _("Too much text")),
            ("repetition", _("Repetition")),
            ("flood", _("A flood of messages")),
            ("language", _("The wrong language")),
            ("condition", _("A condition on a field")),
            ("judge", _("What a model judges")),
        ],
    )
    terms = models.TextField(
        pgettext_lazy("guardrail rule", "terms"),
        blank=True,
        help_text=(
            _(
                "One keyword, phrase or pattern on each line. Commas do not separate them. "
                "Case and character width are ignored."
            )
        ),
    )
    detects = models.JSONField(
        pgettext_lazy("guardrail rule", "detects"),
        default=list,
        blank=True,
        help_text=_("Card and national ID numbers are always masked, with no rule."),
    )
    limit = models.PositiveIntegerField(
        pgettext_lazy("guardrail rule", "limit"),
        null=True,
        blank=True,
        help_text=(
            _(
                "The most that is allowed: characters for too much text, the same text in a row for "
                "repetition, messages in a minute for a flood."
            )
        ),
    )
    languages = models.JSONField(
        _("allowed languages"),
        default=list,
        blank=True,
        help_text=_("For replies, tick none to require the agent's fixed language, or else the customer's."),
    )
    condition = models.CharField(
        _("condition"),
        max_length=MAX_LINE,
        blank=True,
        help_text=(
            _(
                "The rule acts when this is true of a structured output or a tool's data, such as: eta_days "
                "< 3. Also: is, is not, is one of, is set. Join several with “and”. "
                "For the context: context.NAME."
            )
        ),
    )
    question = models.TextField(
        pgettext_lazy("guardrail rule", "question"),
        max_length=MAX_TEXT,
        blank=True,
        help_text=_("Such as: Is the text abusive? The rule acts on a yes. Each check is a model call."),
    )
    provider = models.ForeignKey(
        Provider,
        models.PROTECT,
        verbose_name=_("provider"),
        null=True,
        blank=True,
        help_text=_("Leave blank for the default provider."),
    )
    model = models.CharField(
        _("model"), max_length=MAX_NAME, blank=True, help_text=_("Leave blank for the provider's model.")
    )
    action = models.CharField(
        pgettext_lazy("guardrail rule", "action"),
        max_length=20,
        default="block",
        choices=[
            ("block", _("Block, with a set reply")),
            ("escalate", _("Block, and pass to a person")),
            ("mask", _("Mask the match, and carry on")),
            ("flag", _("Flag for review, and carry on")),
        ],
        help_text=(
            _(
                "What a team's rule masks in a customer's message is never stored, not even for staff. "
                "After a flag, each refund in the conversation needs a person."
            )
        ),
    )
    reply = models.TextField(
        pgettext_lazy("guardrail rule", "reply"),
        max_length=MAX_TEXT,
        blank=True,
        help_text=_("What the customer reads in place of an answer."),
    )
    reply_zh = models.TextField(
        _("reply in Chinese"),
        max_length=MAX_TEXT,
        blank=True,
        help_text=_("For customers who write Chinese."),
    )

    class Meta(Part.Meta):
        verbose_name = _("guardrail rule")
        verbose_name_plural = _("guardrail rules")

    def __str__(self) -> str:
        return self.name

    @property
    def action_in_a_word(self) -> str:
        return str(_ACTION_WORDS[self.action])

    def as_data(self) -> dict[str, Any]:
        """Without what the form hides for this kind and stage."""
        data = self.values_of(RuleSpec.model_fields) | {
            "terms": [line for line in self.terms.split("\n") if line.strip()],
            "provider": self.provider.name if self.provider else "",
            "tools": self.tools if self.stage in TOOL_STAGES else [],
        }
        unused = SETTINGS.difference(KINDS[self.kind].settings)
        return {name: value for name, value in data.items() if name not in unused}
