from django.apps import AppConfig


class CanaryConfig(AppConfig):
    name = "support.canary"

    def ready(self) -> None:
        from agents_app.definitions.actions import going_live

        from .actions import end_with_its_baseline

        going_live.connect(end_with_its_baseline)
