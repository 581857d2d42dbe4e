from django.apps import AppConfig


class RefundsConfig(AppConfig):
    name = "support.refunds"

    def ready(self) -> None:
        from support.approvals.handlers import HANDLERS, Handler
        from support.conversations.notices import message_redacted

        from .decisions import carry_out, weigh
        from .redaction import erase_reasons
        from .requests import KIND

        HANDLERS[KIND] = Handler(weigh, carry_out)
        message_redacted.connect(erase_reasons)
