from typing import Any, cast

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from agents_app.definitions.admin.records import RecordAdmin
from support.accounts.singleton_admin import SingletonAdmin

from . import factors, throttle
from .models import Account, LoginSettings


@admin.register(LoginSettings)
class LoginSettingsAdmin(SingletonAdmin):
    audit_as = "login_settings"

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **options: Any) -> Any:
        class Form(forms.ModelForm):
            def clean_requires_second_factor(self) -> bool:
                is_required: bool = self.cleaned_data["requires_second_factor"]
                if is_required and not factors.has_factor(cast(User, request.user)):
                    advice = gettext('<a href="{url}">Set up your own second factor</a> first.')
                    raise forms.ValidationError(format_html(advice, url=reverse("login:enrol")))
                return is_required

        return super().get_form(request, obj, change, **options | {"form": Form})

    def save_model(self, request: HttpRequest, obj: Model, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if form.cleaned_data["requires_second_factor"]:
            factors.log_out_those_without()


@admin.register(Account)
class AccountAdmin(RecordAdmin):
    list_display = ["username", "email", "has_factor", "locked_until", "last_login"]
    fields = ["username", "email"]
    list_display_links = None
    search_fields = ["username", "email", "first_name"]
    ordering = ["username"]
    actions = ["unlock", "reset_factor"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Account]:
        return Account.objects.filter(is_active=True, api_keys=None).select_related("second_factor")

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        page = super().get_changelist_instance(request)
        locked = throttle.lock_outs(account.username for account in page.result_list)
        for account in page.result_list:
            account.lock_out = locked.get(account.username)
        return page

    def has_help_permission(self, request: HttpRequest) -> bool:
        return cast(User, request.user).is_superuser

    @admin.display(description=_("second factor"), boolean=True, ordering="second_factor__created_at")
    def has_factor(self, account: Account) -> bool:
        return hasattr(account, "second_factor")

    @admin.display(description=_("locked out until"))
    def locked_until(self, account: Account) -> Any:
        return vars(account).get("lock_out")

    @admin.action(description=_("Unlock"), permissions=["help"])
    def unlock(self, request: HttpRequest, accounts: QuerySet[Account]) -> None:
        for user in User.objects.filter(pk__in=accounts):
            throttle.unlock(user, by=cast(User, request.user))
        self.message_user(request, gettext("They can try to log in again."))

    @admin.action(description=_("Reset the second factor"), permissions=["help"])
    def reset_factor(self, request: HttpRequest, accounts: QuerySet[Account]) -> None:
        people, by = User.objects.filter(pk__in=accounts), cast(User, request.user)
        if names := [user.username for user in people if factors.reset_factor(user, by=by)]:
            news = gettext("Logged out, and now without a second factor: %(names)s.")
            self.message_user(request, news % {"names": ", ".join(names)})
        else:
            self.message_user(request, gettext("None of them has a second factor."), "warning")
