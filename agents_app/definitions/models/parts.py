from collections.abc import Iterable
from typing import Any

from django.core.validators import RegexValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from agents_app.guardrails.language import LANGUAGES
from agents_app.spec.base import SLUG_PATTERN, SLUG_RULE

validate_slug = RegexValidator(SLUG_PATTERN, _(SLUG_RULE))
LANGUAGE_CHOICES = [(code, _(LANGUAGES[code])) for code in sorted(LANGUAGES, key=LANGUAGES.__getitem__)]


class Part(models.Model):
    """A row of a team's draft."""

    # Its place in the team's file. A row added in the admin has none, and comes last.
    position = models.PositiveIntegerField(null=True, editable=False)

    class Meta:
        abstract = True
        ordering = [models.F("position").asc(nulls_last=True), "pk"]

    def as_data(self) -> dict[str, Any]:
        """The row as its spec takes it."""
        raise NotImplementedError

    def values_of(self, names: Iterable[str]) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names}
