from django.contrib.admin import apps
from django.utils.translation import gettext_lazy as _

# Django has no Chinese for these words of its own, so our catalogue supplies it.
_LACKING = (
    _("Model name"),
    _("Add link"),
    _("Change or view list link"),
    _("Error:"),
    _(":"),
    _("After you’ve created a user, you’ll be able to edit more user options."),
)


class AdminConfig(apps.AdminConfig):
    default_site = "support.ops.admin_site.AdminSite"
