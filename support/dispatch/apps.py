from django.apps import AppConfig


class DispatchConfig(AppConfig):
    name = "support.dispatch"

    def ready(self) -> None:
        from support.conversations.notices import events_committed

        from .sweeping import wake_assignment

        events_committed.connect(wake_assignment)
