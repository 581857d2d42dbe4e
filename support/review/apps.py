from django.apps import AppConfig
from django.db.models.signals import post_save
from django.utils.translation import pgettext_lazy


class ReviewConfig(AppConfig):
    name = "support.review"
    verbose_name = pgettext_lazy("of conversations", "Review")

    def ready(self) -> None:
        from support.conversations.models import Customer
        from support.conversations.notices import events_committed

        from .summaries import follow_customer, follow_revision

        events_committed.connect(follow_revision)
        post_save.connect(follow_customer, Customer)
