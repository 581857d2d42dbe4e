from django.apps import AppConfig


class KnowledgeConfig(AppConfig):
    name = "support.knowledge"
    verbose_name = "Help"
