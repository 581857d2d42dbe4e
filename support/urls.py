from django.contrib import admin
from django.contrib.auth.views import LogoutView
from django.urls import include, path
from django.views.generic import RedirectView
from django.views.i18n import set_language

from support.api.webhooks import gateway_webhook
from support.chat.widget import widget_script
from support.dashboard.views import dashboard
from support.ops.health import healthz

urlpatterns = [
    path("api/v1/webhooks/<slug:name>", gateway_webhook),
    path("api/v1/", include("support.api.urls")),
    path("healthz", healthz),
    path("", RedirectView.as_view(pattern_name="chat:page")),
    path("chat/", include("support.chat.urls")),
    path("widget.js", widget_script, name="widget"),
    path("photos/", include("support.photos.urls")),
    path("console/", include("support.console.urls")),
    path("", include("support.login.urls")),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("language/", set_language, name="set_language"),
    path("admin/dashboard/", admin.site.admin_view(dashboard), name="dashboard"),
    path("admin/status/", include("support.monitoring.urls")),
    path("admin/studio/", include("support.studio.urls")),
    path("admin/", admin.site.urls),
]
