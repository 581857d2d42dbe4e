from django.apps import AppConfig


class TurnsConfig(AppConfig):
    name = "support.turns"

    def ready(self) -> None:
        from agents_app.runtime.tools import register_tool
        from support.conversations.notices import events_committed, message_redacted

        from .catalogue import DESK_TOOLS
        from .lease import wake_turn_if_due
        from .redaction import erase_from_traces

        for tool in DESK_TOOLS:
            register_tool(tool)
        events_committed.connect(wake_turn_if_due)
        message_redacted.connect(erase_from_traces)
