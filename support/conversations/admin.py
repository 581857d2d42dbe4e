from typing import Any

from django import forms
from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from agents_app.definitions.admin.fields import UpdatesField
from support.core.errors import Refused

from .customers import checked_context
from .models import Customer, Tag


class CustomerForm(forms.ModelForm):
    context = UpdatesField(
        label=_("Context"), required=False, help_text=Customer._meta.get_field("context").help_text
    )

    def clean_context(self) -> dict[str, Any]:
        try:
            return checked_context(self.cleaned_data["context"], self.instance.context)
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None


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
