from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ConnectorsConfig(AppConfig):
    name = "support.connectors"
    verbose_name = _("Tools")

    def ready(self) -> None:
        from agents_app.definitions.tools import SOURCES
        from support.approvals.handlers import HANDLERS, Handler
        from support.conversations.notices import message_redacted

        from .catalogue import connectors
        from .decisions import carry_out, describe, weigh
        from .redaction import erase_arguments
        from .requests import KIND

        SOURCES.append(connectors)
        HANDLERS[KIND] = Handler(weigh, carry_out, describe)
        message_redacted.connect(erase_arguments)
