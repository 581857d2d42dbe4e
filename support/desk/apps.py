from django.apps import AppConfig
from django.contrib.auth.signals import user_logged_out
from django.utils.translation import pgettext_lazy


class DeskConfig(AppConfig):
    name = "support.desk"
    verbose_name = pgettext_lazy("app", "Desk")

    def ready(self) -> None:
        from .presence import note_log_out

        user_logged_out.connect(note_log_out)
