from django.apps import AppConfig
from django.utils import translation
from django.utils.translation import gettext_lazy as _

from agents_app import wording


class DefinitionsConfig(AppConfig):
    name = "agents_app.definitions"
    verbose_name = _("Agent teams")

    def ready(self) -> None:
        wording.translate_with(translation.gettext, translation.pgettext)
