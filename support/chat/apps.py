from django.apps import AppConfig
from django.utils.translation import pgettext_lazy


class ChatConfig(AppConfig):
    name = "support.chat"
    verbose_name = pgettext_lazy("app", "Chat")
