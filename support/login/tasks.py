from django.contrib.auth.models import User
from django.utils import translation

from support.celery import app
from support.core.database import on_database_thread

from .passwords import send_reset_link


@app.task
def mail_reset_link(key: str) -> None:
    """No sweeper stands behind this: someone whose letter is lost asks again."""
    pk, language = key.split()
    if user := on_database_thread(User.objects.filter(pk=pk, is_active=True).first).result():
        with translation.override(language):
            send_reset_link(user)
