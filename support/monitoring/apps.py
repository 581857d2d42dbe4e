import logging

from django.apps import AppConfig


class MonitoringConfig(AppConfig):
    name = "support.monitoring"

    def ready(self) -> None:
        from celery.signals import task_postrun, task_prerun

        from .task_logs import forget_task, note_task

        logging.captureWarnings(True)  # Or they would be lines that are not JSON.
        task_prerun.connect(note_task)
        task_postrun.connect(forget_task)
