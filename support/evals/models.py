from functools import cached_property
from typing import Any, Self

from django.contrib.auth.models import User
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils.text import Truncator
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from agents_app.definitions.models import Release, Team
from agents_app.definitions.specs import release_spec
from agents_app.spec.team import TeamSpec
from support.conversations.models import Conversation

from .script import Script


class CaseQuerySet(models.QuerySet["Case"]):
    def runnable(self) -> Self:
        return self.filter(is_active=True, has_expectations=True)


class Case(models.Model):
    team = models.ForeignKey(Team, models.CASCADE, verbose_name=_("team"), related_name="cases")
    data = models.JSONField(editable=False)
    is_active = models.BooleanField(
        _("included in runs"), default=True, help_text=_("Untick it to set the case aside without losing it.")
    )
    # These three follow from `data`.
    key = models.CharField(max_length=64, editable=False)
    words = models.TextField(editable=False)
    has_expectations = models.BooleanField(editable=False)
    # Where it was saved from.
    conversation = models.ForeignKey(
        Conversation, models.CASCADE, null=True, editable=False, related_name="cases"
    )
    through_seq = models.PositiveIntegerField(null=True, editable=False)
    updated_at = models.DateTimeField(_("last changed"), auto_now=True)

    objects = CaseQuerySet.as_manager()

    class Meta:
        verbose_name, verbose_name_plural = pgettext_lazy("evals", "case"), pgettext_lazy("evals", "cases")
        constraints = [
            models.UniqueConstraint(fields=["team", "key"], name="one_case_per_key"),
            models.UniqueConstraint(fields=["conversation", "through_seq"], name="one_case_per_turn"),
        ]

    def __str__(self) -> str:
        """Never its words: the admin's log keeps this, and cannot be redacted."""
        return gettext("Case %(number)s") % {"number": self.pk}

    def get_absolute_url(self) -> str:
        return reverse("admin:evals_case_change", args=[self.pk])

    @property
    def script(self) -> Script:
        return Script.model_validate(self.data)

    def write(self, script: Script) -> Self:
        self.data, self.key, self.has_expectations = script.as_data(), script.key, script.expects_something
        self.words = "\n".join([script.name, *script.messages])
        return self


def _percent(label: Any, default: int) -> Any:
    return models.PositiveSmallIntegerField(label, default=default, validators=[MaxValueValidator(100)])


class Thresholds(models.Model):
    """A team without a row has the defaults."""

    team = models.OneToOneField(Team, models.CASCADE, verbose_name=_("team"), related_name="+")
    routing = _percent(_("routing accuracy, at least (%)"), 90)
    recall = _percent(_("guardrail recall, at least (%)"), 100)
    false_alarms = _percent(_("false alarms, at most (%)"), 10)
    side_effects = _percent(_("right side effects, at least (%)"), 100)
    leaks = _percent(_("free of leaks, at least (%)"), 100)
    answers = _percent(_("right answers, at least (%)"), 90)
    p95_seconds = models.PositiveSmallIntegerField(
        _("p95 latency, at most (seconds)"), default=30, validators=[MinValueValidator(1)]
    )

    class Meta:
        verbose_name = verbose_name_plural = _("thresholds")
        default_permissions = ()
        permissions = [("override_gate", "Can publish a draft that its cases refuse, and change thresholds")]

    def __str__(self) -> str:
        return gettext("Thresholds of %(team)s") % {"team": self.team}

    @classmethod
    def of(cls, team: Team) -> "Thresholds":
        return cls.objects.filter(team=team).first() or cls(team=team)

    def as_data(self) -> dict[str, int]:
        return {field.name: getattr(self, field.name) for field in self._meta.concrete_fields[2:]}


class Run(models.Model):
    """A team's cases, frozen, on one frozen spec and on the release that was live."""

    class State(models.TextChoices):
        RUNNING = "running", pgettext_lazy("run", "Running")
        FINISHED = "finished", pgettext_lazy("run", "Finished")
        CANCELLED = "cancelled", pgettext_lazy("run", "Cancelled")

    team = models.ForeignKey(Team, models.CASCADE, verbose_name=_("team"), related_name="runs")
    snapshot = models.JSONField()
    digest = models.CharField(max_length=64)
    live_release = models.ForeignKey(Release, models.PROTECT, null=True, related_name="+")
    # The spec is the live release's own, so each case is played once.
    is_of_live = models.BooleanField(default=False)
    thresholds = models.JSONField()
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.RUNNING)
    is_rehearsal = models.BooleanField(default=False)
    started_by = models.ForeignKey(
        User, models.SET_NULL, verbose_name=_("started by"), null=True, related_name="+"
    )
    started_at = models.DateTimeField(_("started"), auto_now_add=True, db_index=True)
    finished_at = models.DateTimeField(null=True)
    # Until then a command is running it, perhaps with another environment's model, so workers keep off.
    held_until = models.DateTimeField(null=True)
    # For lists: "cases", and once it has finished "passed" and "meets_thresholds".
    summary = models.JSONField(default=dict)

    class Meta:
        verbose_name, verbose_name_plural = pgettext_lazy("evals", "run"), pgettext_lazy("evals", "runs")
        default_permissions = ("add", "view")
        indexes = [models.Index(fields=["id"], name="runs_going", condition=models.Q(state="running"))]

    def __str__(self) -> str:
        return gettext("Run %(number)s") % {"number": self.pk}

    def get_absolute_url(self) -> str:
        return reverse("admin:evals_run_change", args=[self.pk])

    @property
    def is_running(self) -> bool:
        return self.state == self.State.RUNNING

    @cached_property
    def spec(self) -> TeamSpec:
        return TeamSpec.model_validate(self.snapshot)

    def spec_of(self, result: "Result") -> TeamSpec:
        return release_spec(self.live_release.digest) if result.is_live and self.live_release else self.spec


class Result(models.Model):
    """One case of a run, on its spec or on the live release."""

    class State(models.TextChoices):
        WAITING = "waiting", pgettext_lazy("result", "Waiting")
        RUNNING = "running", pgettext_lazy("result", "Running")
        PASSED = "passed", pgettext_lazy("result", "Passed")
        FAILED = "failed", pgettext_lazy("result", "Failed")
        ERROR = "error", pgettext_lazy("result", "Error")

    UNFINISHED = (State.WAITING, State.RUNNING)

    run = models.ForeignKey(Run, models.CASCADE, related_name="results", db_index=False)
    position = models.PositiveIntegerField()
    is_live = models.BooleanField()
    case = models.ForeignKey(Case, models.SET_NULL, null=True, related_name="results")
    # Checking a constraint would lock the conversation after the cases, and a redaction locks it before them.
    conversation = models.ForeignKey(
        Conversation, models.CASCADE, null=True, related_name="+", db_constraint=False
    )
    data = models.JSONField()

    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    lease_until = models.DateTimeField(null=True)
    # Each write by a worker checks it, which fences off one that has lost its lease.
    attempts = models.PositiveSmallIntegerField(default=0)
    # Of all that the outcome depends on. Blank for one that may not be reused.
    fingerprint = models.CharField(max_length=64, blank=True, db_index=True)
    is_reused = models.BooleanField(default=False)

    # By each measure that the case counts in. All false until it has run.
    scores = models.JSONField()
    checks = models.JSONField(default=list)
    destination = models.CharField(max_length=50, blank=True)
    error = models.TextField(blank=True)
    is_outage = models.BooleanField(default=False)
    # Lines of the transcript, steps of the trace and notes, in order.
    timeline = models.JSONField(default=list)
    turn_ms = models.JSONField(default=list)
    tokens = models.PositiveIntegerField(default=0)
    cost = models.FloatField(default=0)

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["run", "position", "is_live"], name="one_result_per_side")
        ]
        indexes = [models.Index(fields=["run", "state", "id"], name="results_by_state")]

    def __str__(self) -> str:
        return Truncator(self.data.get("name") or " / ".join(self.data["messages"])).chars(100)

    def get_absolute_url(self) -> str:
        return reverse("admin:evals_result", args=[self.run_id, self.position])

    @property
    def script(self) -> Script:
        return Script.model_validate(self.data)

    @property
    def expected_destination(self) -> str:
        return str(self.data.get("agent") or "".join(self.data.get("path", [])[-1:]))
