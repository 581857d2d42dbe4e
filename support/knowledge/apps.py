from django.apps import AppConfig
from django.utils.translation import pgettext_lazy


class KnowledgeConfig(AppConfig):
    name = "support.knowledge"
    verbose_name = pgettext_lazy("article", "Help")
