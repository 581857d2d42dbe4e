from django.apps import AppConfig


class StudioConfig(AppConfig):
    name = "support.studio"

    def ready(self) -> None:
        from agents_app.definitions.actions import going_live
        from agents_app.definitions.admin.drafts import publish_with
        from support.evals.signals import run_finished

        from .gate import drop_overtaken, settle_after
        from .publishing import save_and_publish

        going_live.connect(drop_overtaken)
        run_finished.connect(settle_after)
        publish_with(save_and_publish)
