from django.contrib import admin
from django.urls import path

from . import views

app_name = "monitoring"
urlpatterns = [
    path("", admin.site.admin_view(views.status), name="status"),
    path("traces/", admin.site.admin_view(views.resend_traces), name="resend_traces"),
    path("checklist/", admin.site.admin_view(views.set_checklist), name="checklist"),
]
