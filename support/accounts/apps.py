from django.apps import AppConfig, apps
from django.db.models.signals import post_migrate


class AccountsConfig(AppConfig):
    name = "support.accounts"

    def ready(self) -> None:
        from .roles import sync_roles

        # Permissions are made app by app, so roles wait for the last one that has models.
        last = [config for config in apps.get_app_configs() if config.models_module][-1]
        post_migrate.connect(sync_roles, sender=last)
