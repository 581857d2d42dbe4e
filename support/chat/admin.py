from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from support.accounts.singleton_admin import SingletonAdmin
from support.conversations.tokens import own_origin

from .models import MAX_QUESTIONS, ChatSettings
from .origins import read_origins


class ChatSettingsForm(forms.ModelForm):
    class Meta:
        widgets = {"colour": forms.ColorInput}

    def clean_origins(self) -> str:
        return "\n".join(read_origins(self.cleaned_data["origins"]))

    def clean_questions(self) -> str:
        return self._questions("questions")

    def clean_questions_zh(self) -> str:
        return self._questions("questions_zh")

    def _questions(self, field: str) -> str:
        lines = [line.strip() for line in self.cleaned_data[field].splitlines() if line.strip()]
        if len(lines) > MAX_QUESTIONS:
            raise forms.ValidationError(
                gettext("List at most %(limit)s questions.") % {"limit": MAX_QUESTIONS}
            )
        return "\n".join(lines)


@admin.register(ChatSettings)
class ChatSettingsAdmin(SingletonAdmin):
    audit_as = "chat_settings"
    form = ChatSettingsForm
    change_form_template = "admin/chat/settings.html"
    fieldsets = [
        (_("Appearance"), {"fields": ["name", "name_zh", "colour", "allows_photos"]}),
        (_("Before the first message"), {"fields": ["greeting", "greeting_zh", "questions", "questions_zh"]}),
        (_("The widget"), {"fields": ["origins"]}),
    ]

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        context |= {"origin": own_origin(request), "has_secret": bool(settings.IDENTITY_SECRET)}
        context |= {"title": str(context["original"]), "subtitle": None}
        return super().render_change_form(request, context, *args, **kwargs)
