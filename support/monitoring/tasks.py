from django.conf import settings

from support.celery import app


@app.task
def export_traces(_: str) -> None:
    if settings.TRACE_RECEIVER:
        from .traces.export import export_due_traces  # Only an install that sends traces loads protobuf.

        export_due_traces(settings.TRACE_RECEIVER)
