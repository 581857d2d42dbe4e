from django.urls import path, re_path

from . import admission, photo_views, views

app_name = "chat"
urlpatterns = [
    path("", views.page, name="page"),
    path("socket/", admission.page_socket, name="socket"),
    path("frame/", views.frame, name="frame"),
    path("frame/socket/", admission.widget_socket, name="widget_socket"),
    path("photos/", photo_views.upload, name="photos"),
    path("photos/<uuid:pk>/", photo_views.photo),
    re_path(r"^theme/(?P<colour>[0-9a-fA-F]{6})\.css$", views.theme, name="theme"),
    path("as/<int:pk>/", views.pick_customer, name="pick"),
    path("shop/", views.demo_shop, name="shop"),
]
