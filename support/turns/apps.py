from django.apps import AppConfig


class TurnsConfig(AppConfig):
    name = "support.turns"

    def ready(self) -> None:
        from agents_app.runtime.tools import register_tool
        from support.connectors.plugins import plugin_tools
        from support.conversations.notices import events_committed, message_redacted, returning_to_agents
        from support.refunds.gateways import check_plugin_gateway

        from .budgeting import refuse_return_past_budget
        from .catalogue import DESK_TOOLS
        from .lease import wake_turn_if_due
        from .redaction import erase_from_traces

        for tool in DESK_TOOLS:
            register_tool(tool)
        plugin_tools()  # Now, so that a broken plug-in stops the start and not a customer's turn.
        check_plugin_gateway()
        events_committed.connect(wake_turn_if_due)
        returning_to_agents.connect(refuse_return_past_budget)
        message_redacted.connect(erase_from_traces)
