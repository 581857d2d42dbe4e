import hashlib
from typing import Any

from django import forms
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from ..models import Agent


class OverwriteGuard(forms.ModelForm):
    """Warns an editor whose page is older than someone else's save, and keeps what they typed."""

    version = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["version"] = _version_of(self.instance)

    def clean(self) -> dict[str, Any]:
        super().clean()
        if self.cleaned_data.get("version") != self.initial["version"]:
            data: Any = self.data
            self.data = data.copy()
            self.data["version"] = self.initial["version"]  # Once warned, they may overwrite.
            raise forms.ValidationError(
                gettext(
                    "Someone else has saved this since you opened it, so your changes below are not saved "
                    "yet. Open this page in a new tab to see theirs. Saving again replaces theirs with yours."
                )
            )
        return self.cleaned_data


class SurvivingRows(forms.BaseInlineFormSet):
    """A row that someone else has deleted meanwhile comes back as a new one, with what was typed in it."""

    deletion_widget = forms.CheckboxInput({"aria-label": _("Delete")})  # type: ignore[assignment]

    def __init__(self, data: Any = None, *args: Any, **kwargs: Any) -> None:
        super().__init__(data and data.copy(), *args, **kwargs)
        if not self.is_bound:
            return
        stored = {str(row.pk) for row in self.get_queryset()}
        names = ("id", "DELETE", *self.form.base_fields)
        sent = range(self.total_form_count())
        rows = [{name: data.get(f"{self.prefix}-{index}-{name}", "") for name in names} for index in sent]
        rows = [row if row["id"] in stored else row | {"id": ""} for row in rows]
        rewritten: Any = self.data
        # A formset takes its stored rows first.
        for index, row in enumerate(sorted(rows, key=lambda row: not row["id"])):
            for name, value in row.items():
                rewritten[f"{self.prefix}-{index}-{name}"] = value
        rewritten[f"{self.prefix}-INITIAL_FORMS"] = str(sum(bool(row["id"]) for row in rows))
        del self.management_form  # It has been read, and is cached.


def _version_of(row: models.Model) -> str:
    if row.pk is None:
        return ""
    fields = forms.model_to_dict(row) | {"updated_at": getattr(row, "updated_at", None)}
    if isinstance(row, Agent):  # Its page edits these too.
        fields |= {"handoffs": list(row.handoffs.values()), "consults": list(row.consults.values())}
    return hashlib.sha256(repr(fields).encode()).hexdigest()
