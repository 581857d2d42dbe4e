from django.apps import AppConfig, apps
from django.db.models.signals import post_migrate, post_save
from django.utils.translation import gettext_lazy as _


class AccountsConfig(AppConfig):
    name = "support.accounts"
    verbose_name = _("Accounts")

    def ready(self) -> None:
        from .roles import sync_roles
        from .team_changes import audit_draft_replaced, audit_release

        post_save.connect(audit_release, sender="definitions.Release")
        post_save.connect(audit_draft_replaced, sender="definitions.DraftEdit")

        # Permissions are made app by app, so roles wait for the last one that has models.
        last = [config for config in apps.get_app_configs() if config.models_module][-1]
        post_migrate.connect(sync_roles, sender=last)
