import hashlib
from typing import Any

from django import forms
from django.db import models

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
                "Someone else has saved this since you opened it, so your changes below are not saved yet. "
                "Open this page in a new tab to see theirs. Saving again replaces theirs with yours."
            )
        return self.cleaned_data


def _version_of(row: models.Model) -> str:
    if row.pk is None:
        return ""
    fields = forms.model_to_dict(row)
    if isinstance(row, Agent):  # Its page edits these too.
        fields |= {"handoffs": list(row.handoffs.values()), "consults": list(row.consults.values())}
    return hashlib.sha256(repr(fields).encode()).hexdigest()
