from django.urls import path

from . import views

app_name = "photos"
urlpatterns = [path("<uuid:pk>/", views.staff, name="staff")]
