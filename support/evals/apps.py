from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class EvalsConfig(AppConfig):
    name = "support.evals"
    verbose_name = _("Evals")

    def ready(self) -> None:
        from support.conversations.notices import message_redacted

        from .redaction import erase_from_cases

        message_redacted.connect(erase_from_cases)
