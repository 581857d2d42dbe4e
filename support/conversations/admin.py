from typing import Any

from django import forms
from django.contrib import admin
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from agents_app.definitions.admin.fields import UpdatesField
from agents_app.definitions.specs import shop_fields
from agents_app.guardrails.masking import mask_data
from agents_app.wording import with_full_stop

from .models import Customer, Tag


class CustomerForm(forms.ModelForm):
    context = UpdatesField(
        label=_("Context"), required=False, help_text=Customer._meta.get_field("context").help_text
    )

    def clean_context(self) -> dict[str, Any]:
        """A misspelt name or value would otherwise be passed over in silence."""
        given: dict[str, Any] = mask_data(self.cleaned_data["context"])
        fields = shop_fields()
        for name, value in given.items() - self.instance.context.items():
            named = [field for field in fields if field.name == name]
            if not named:
                known = ", ".join(sorted({field.name for field in fields})) or gettext("none")
                raise forms.ValidationError(
                    gettext("No team has a field “%(name)s” that the shop may set. They have %(known)s.")
                    % {"name": name, "known": known}
                )
            if all(field.read_if_valid(value) is None for field in named):
                raise forms.ValidationError(with_full_stop(named[0].misfit))
        return given


@admin.register(Customer)
class CustomerAdmin(admin.ModelAdmin):
    form = CustomerForm
    list_display = ["__str__", "external_id", "email", "created_at"]
    list_filter = ["is_blocked"]
    readonly_fields = ["is_blocked"]
    search_fields = ["external_id", "name", "email"]
    ordering = ["-pk"]


@admin.register(Tag)
class TagAdmin(admin.ModelAdmin):
    search_fields = ["name"]
