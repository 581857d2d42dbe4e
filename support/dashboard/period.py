"""Which days and team the dashboard shows. The URL holds both."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext as _

from agents_app.definitions.models import Team

USUAL_DAYS = 30
MAX_DAYS = 366


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    team: Team | None

    @property
    def days(self) -> list[date]:
        return [self.first + timedelta(offset) for offset in range((self.last - self.first).days + 1)]

    @property
    def of_summaries(self) -> dict[str, Any]:
        return {"day__range": (self.first, self.last)} | ({"team": self.team} if self.team else {})

    @property
    def of_requests(self) -> dict[str, Any]:
        """For refunds and approvals, which count on the day that they were asked for."""
        moments = datetime.combine(self.first, time.min, UTC), datetime.combine(self.last, time.max, UTC)
        return {"created_at__range": moments} | ({"conversation__team": self.team} if self.team else {})


class PeriodForm(forms.Form):
    def __init__(self, given: dict[str, str]) -> None:
        today = timezone.now().date()
        super().__init__({"from": str(today - timedelta(USUAL_DAYS - 1)), "to": str(today)} | given)
        self.fields = {
            "from": forms.DateField(label=_("From"), widget=forms.DateInput({"type": "date"})),
            "to": forms.DateField(label=_("To"), widget=forms.DateInput({"type": "date"})),
            "team": forms.ModelChoiceField(
                Team.objects.filter(live_release__isnull=False),
                label=_("Team"),
                required=False,
                to_field_name="slug",
                empty_label=_("All teams"),
            ),
        }

    def clean(self) -> None:
        if self.errors:
            return
        first, last, team = (self.cleaned_data[name] for name in self.fields)
        if not 0 <= (last - first).days < MAX_DAYS:
            message = _("Choose a period of 1 to %(limit)s days, with its first day first.")
            raise forms.ValidationError(message % {"limit": MAX_DAYS})
        self.period = Period(first, last, team)
