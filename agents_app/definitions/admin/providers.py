from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import F, Q
from django.http import HttpRequest
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from ..endpoints import connection_of
from ..models import Provider, Release
from ..secrets import encrypt
from ..specs import release_spec


class ProviderForm(forms.ModelForm):
    api_key = forms.RegexField(
        r"^[!-~]+$",
        label=_("API key"),
        required=False,
        strip=True,
        # Only what has just been typed, so that an error in another field does not drop it.
        widget=forms.PasswordInput(
            render_value=True, attrs={"autocomplete": "new-password", "class": "vTextField"}
        ),
        help_text=_(
            "Stored encrypted and never shown. Leave blank to keep a stored key, or if none is needed."
        ),
    )

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if name == Provider.ENVIRONMENT:
            raise forms.ValidationError(
                gettext("This name is kept for the provider that OPENAI_* variables describe.")
            )
        return name

    def clean(self) -> dict[str, Any]:
        super().clean()
        if key := self.cleaned_data.get("api_key"):
            self.instance.encrypted_key = encrypt(key)
        elif self.instance.encrypted_key and "base_url" in self.changed_data:
            self.add_error(
                "api_key", gettext("Enter the key again. A stored key is never sent to a new address.")
            )
        return self.cleaned_data


@admin.register(Provider)
class ProviderAdmin(admin.ModelAdmin):
    form = ProviderForm
    list_display = ["name", "is_default", "connection", "fallback"]
    list_select_related = ["fallback"]
    change_form_template = "admin/definitions/provider_form.html"
    actions = None

    def get_fields(self, request: HttpRequest, obj: Provider | None = None) -> Any:
        if obj and (obj.from_environment or not self.has_change_permission(request, obj)):
            connection = ["connection"]
        else:
            connection = ["style", "base_url", "api_key", "model"]
        return ["name", "is_default", *connection, "timeout", "fallback", "input_price", "output_price"]

    def get_readonly_fields(self, request: HttpRequest, obj: Provider | None = None) -> Any:
        return ["name", "connection"] if obj else []  # Releases refer to a provider by its name.

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Also protect a provider that only a live release or a canary still names."""
        deleted, counts, permissions, protected = super().get_deleted_objects(objs, request)
        names = {provider.name for provider in objs}
        in_use = Q(team__live_release=F("pk")) | Q(team__canary_release=F("pk"))
        for release in Release.objects.filter(in_use).select_related("team"):
            if names & release_spec(release.digest).providers:
                protected.append(
                    gettext("%(release)s of %(team)s, which is live")
                    % {"release": release, "team": release.team}
                )
        return deleted, counts, permissions, protected

    @admin.display(description=pgettext_lazy("provider", "connection"))
    def connection(self, provider: Provider) -> str:
        values = connection_of(provider)
        if values is None:
            if provider.from_environment:
                return gettext("Not in use: set OPENAI_API_KEY or OPENAI_BASE_URL.")
            return gettext("Not in use: enter its key again.")
        wording = (
            gettext("%(model)s at %(address)s, from the OPENAI_* variables")
            if provider.from_environment
            else gettext("%(model)s at %(address)s")
        )
        return wording % {
            "model": values["model"] or gettext("The default model"),
            "address": values["base_url"] or "OpenAI",
        }

    def save_model(self, request: HttpRequest, obj: Provider, form: Any, change: bool) -> None:
        if obj.is_default:
            Provider.objects.exclude(pk=obj.pk).update(is_default=False)
        super().save_model(request, obj, form, change)
