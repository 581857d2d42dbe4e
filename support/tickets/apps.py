from django.apps import AppConfig


class TicketsConfig(AppConfig):
    name = "support.tickets"

    def ready(self) -> None:
        from support.conversations.notices import message_redacted

        from .actions import erase_summaries

        message_redacted.connect(erase_summaries)
