import logging

_OUTAGE_LOGGERS = ("channels_redis.", "celery.worker.consumer.")


class PlainCauses(logging.Filter):
    """Where the cause lies outside the program, one line says more than a traceback."""

    def filter(self, record: logging.LogRecord) -> bool:
        if record.name == "django.security.DisallowedHost":
            record.msg, record.args = (
                "A request came for an unknown host name. Set PUBLIC_URL to serve it.",
                (),
            )
            record.exc_info = None
        elif record.name.startswith(_OUTAGE_LOGGERS) and record.exc_info:
            record.msg, record.args = "Redis: %s (%s)", (record.exc_info[1], record.getMessage())
            record.exc_info = None
        return True
