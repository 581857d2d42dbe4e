from django.apps import AppConfig


class DefinitionsConfig(AppConfig):
    name = "agents_app.definitions"
    verbose_name = "Agent teams"
