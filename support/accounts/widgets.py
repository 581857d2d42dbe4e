from typing import Any

from django.contrib.admin.widgets import AdminSplitDateTime
from django.db.models import DateTimeField
from django.utils.translation import gettext_lazy as _


class NamedSplitDateTime(AdminSplitDateTime):
    """Django's own leaves its two boxes without a name for screen readers."""

    def __init__(self, attrs: Any = None) -> None:
        super().__init__(attrs)
        for widget, name in zip(self.widgets, (_("Date"), _("Time")), strict=True):
            widget.attrs["aria-label"] = name


NAMED_DATE_BOXES: Any = {DateTimeField: {"widget": NamedSplitDateTime}}
"""For an admin's `formfield_overrides`."""
