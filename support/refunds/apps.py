from django.apps import AppConfig


class RefundsConfig(AppConfig):
    name = "support.refunds"

    def ready(self) -> None:
        from support.approvals.actions import HANDLERS
        from support.conversations.notices import message_redacted

        from .actions import KIND, carry_out_decision, erase_reasons

        HANDLERS[KIND] = carry_out_decision
        message_redacted.connect(erase_reasons)
