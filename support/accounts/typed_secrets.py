"""A form that comes back with an error does not show the secret that was typed into it."""

from typing import Any

from django import forms
from django.utils.translation import gettext


def withhold(form: forms.BaseForm, name: str) -> None:
    """After cleaning. It asks for the secret again, or the next save would quietly go without it."""
    data: Any = form.data
    if not (form.errors and data.get(key := form.add_prefix(name), "").strip()):
        return
    form.data = data = data.copy()
    data[key] = ""
    if name not in form.errors:
        form.add_error(name, gettext("Enter this again. Nothing was saved, and a secret is never shown."))
