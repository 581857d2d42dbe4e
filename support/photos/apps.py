from django.apps import AppConfig
from django.db.models.signals import post_delete


class PhotosConfig(AppConfig):
    name = "support.photos"

    def ready(self) -> None:
        from support.conversations.notices import message_redacted

        from .actions import delete_file, delete_redacted
        from .models import Photo

        message_redacted.connect(delete_redacted)
        post_delete.connect(delete_file, Photo)
