from typing import Any

from django.db import models

from agents_app.spec.base import MAX_LINE, MAX_NAME, MAX_TEXT
from agents_app.spec.rules import KINDS, SETTINGS, TOOL_STAGES, RuleSpec

from .parts import Part
from .providers import Provider
from .teams import Agent, Team


class Rule(Part):
    team = models.ForeignKey(Team, models.CASCADE, related_name="rules")
    agent = models.ForeignKey(
        Agent, models.CASCADE, null=True, blank=True, help_text="Leave blank for the whole team."
    )
    name = models.CharField(max_length=MAX_NAME, help_text="Staff see it in transcripts.")
    stage = models.CharField(
        "checks",
        max_length=20,
        default="input",
        choices=[
            ("input", "Customers' messages"),
            ("output", "Agents' replies"),
            ("tool_arguments", "What agents pass to tools"),
            ("tool_result", "What tools return"),
        ],
        help_text="A rule on replies turns streaming off, unless it is on keywords or personal data.",
    )
    tools = models.JSONField(
        "only these tools", default=list, blank=True, help_text="Tick none for every tool."
    )
    kind = models.CharField(
        "looks for",
        max_length=20,
        default="keywords",
        choices=[
            ("keywords", "Keywords"),
            ("pattern", "Patterns (RE2)"),
            ("personal_data", "Personal data"),
            ("length", "Too much text"),
            ("repetition", "Repetition"),
            ("flood", "A flood of messages"),
            ("language", "The wrong language"),
            ("condition", "A condition on a field"),
            ("judge", "What a model judges"),
        ],
    )
    terms = models.TextField(
        blank=True,
        help_text=(
            "One keyword, phrase or pattern on each line. Commas do not separate them. "
            "Case and character width are ignored."
        ),
    )
    detects = models.JSONField(
        default=list, blank=True, help_text="Card and national ID numbers are always masked, with no rule."
    )
    limit = models.PositiveIntegerField(
        null=True,
        blank=True,
        help_text=(
            "The most that is allowed: characters for too much text, the same text in a row for repetition, "
            "messages in a minute for a flood."
        ),
    )
    languages = models.JSONField(
        "allowed languages",
        default=list,
        blank=True,
        help_text="For replies, tick none to require the agent's fixed language, or else the customer's.",
    )
    condition = models.CharField(
        max_length=MAX_LINE,
        blank=True,
        help_text=(
            "The rule acts when this is true of a structured output or a tool's data, such as: eta_days < 3. "
            "Also: is, is not, is one of, is set. Join several with “and”. For the context: context.NAME."
        ),
    )
    question = models.TextField(
        max_length=MAX_TEXT,
        blank=True,
        help_text="Such as: Is the text abusive? The rule acts on a yes. Each check is a model call.",
    )
    provider = models.ForeignKey(
        Provider, models.PROTECT, null=True, blank=True, help_text="Leave blank for the default provider."
    )
    model = models.CharField(
        max_length=MAX_NAME, blank=True, help_text="Leave blank for the provider's model."
    )
    action = models.CharField(
        max_length=20,
        default="block",
        choices=[
            ("block", "Block, with a set reply"),
            ("escalate", "Block, and pass to a person"),
            ("mask", "Mask the match, and carry on"),
            ("flag", "Flag for review, and carry on"),
        ],
        help_text=(
            "What a team's rule masks in a customer's message is never stored, not even for staff. "
            "After a flag, each refund in the conversation needs a person."
        ),
    )
    reply = models.TextField(
        max_length=MAX_TEXT, blank=True, help_text="What the customer reads in place of an answer."
    )
    reply_zh = models.TextField(
        "reply in Chinese", max_length=MAX_TEXT, blank=True, help_text="For customers who write Chinese."
    )

    class Meta(Part.Meta):
        verbose_name = "guardrail rule"

    def __str__(self) -> str:
        return self.name

    def as_data(self) -> dict[str, Any]:
        """Without what the form hides for this kind and stage."""
        data = self.values_of(RuleSpec.model_fields) | {
            "terms": [line for line in self.terms.split("\n") if line.strip()],
            "provider": self.provider.name if self.provider else "",
            "tools": self.tools if self.stage in TOOL_STAGES else [],
        }
        unused = SETTINGS.difference(KINDS[self.kind].settings)
        return {name: value for name, value in data.items() if name not in unused}
