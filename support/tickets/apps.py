from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class TicketsConfig(AppConfig):
    name = "support.tickets"
    verbose_name = _("Tickets")

    def ready(self) -> None:
        from support.conversations.notices import message_redacted

        from .actions import erase_summaries

        message_redacted.connect(erase_summaries)
