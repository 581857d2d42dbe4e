from django.urls import path

from . import views

app_name = "chat"
urlpatterns = [
    path("", views.page, name="page"),
    path("socket/", views.socket, name="socket"),
    path("as/<int:pk>/", views.pick_customer, name="pick"),
]
