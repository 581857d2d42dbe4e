from django.apps import AppConfig


class TurnsConfig(AppConfig):
    name = "support.turns"

    def ready(self) -> None:
        from agents_app.runtime.tools import register_tool
        from support.conversations.notices import events_committed, message_redacted

        from .lease import wake_turn_if_due
        from .redaction import erase_provider_errors
        from .tools import GET_ORDER, REQUEST_REFUND

        register_tool(GET_ORDER)
        register_tool(REQUEST_REFUND)
        events_committed.connect(wake_turn_if_due)
        message_redacted.connect(erase_provider_errors)
