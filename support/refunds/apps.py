from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class RefundsConfig(AppConfig):
    name = "support.refunds"
    verbose_name = _("Refunds")

    def ready(self) -> None:
        from support.approvals.handlers import HANDLERS, Handler
        from support.conversations.notices import message_redacted

        from .decisions import carry_out, weigh
        from .redaction import erase_reasons
        from .requests import KIND, describe

        HANDLERS[KIND] = Handler(weigh, carry_out, describe)
        message_redacted.connect(erase_reasons)
