from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class WebhooksConfig(AppConfig):
    name = "support.webhooks"
    verbose_name = _("Webhooks")

    def ready(self) -> None:
        from support.conversations.notices import events_committed

        from .sweeping import wake_announcer

        events_committed.connect(wake_announcer)
