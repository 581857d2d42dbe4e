"""Celery carries wake-ups only. The database holds the work, so no task has a result or a retry."""

from celery import Celery
from django.conf import settings

app = Celery("switchboard")
app.conf.update(
    broker_url=settings.REDIS_URL or "memory://",
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    broker_transport_options={
        "socket_connect_timeout": 2,
        "socket_timeout": 5,
        "max_retries": 0,
        "ack_emulation": False,
    },
    task_default_queue="switchboard",
    task_ignore_result=True,
    task_publish_retry=False,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_prefetch_multiplier=1,
    worker_redirect_stdouts=False,
)
