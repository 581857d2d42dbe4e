from django.apps import AppConfig
from django.db.backends.signals import connection_created
from django.utils.translation import gettext_lazy as _


class PrivacyConfig(AppConfig):
    name = "support.privacy"
    verbose_name = _("Privacy")

    def ready(self) -> None:
        from support.conversations.notices import events_committed

        from .scrubbing import follow_redaction, overwrite_what_is_deleted

        connection_created.connect(overwrite_what_is_deleted)
        events_committed.connect(follow_redaction)
