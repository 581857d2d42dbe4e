from django.urls import path
from django.views.generic import RedirectView

from . import views

app_name = "console"
urlpatterns = [
    path("", views.home, name="home"),
    path("inbox/", RedirectView.as_view(url="open/")),
    path("inbox/<slug:tab>/", views.show, name="inbox"),
    path("inbox/<slug:tab>/<uuid:pk>/", views.show, name="inbox"),
    path("approvals/", RedirectView.as_view(url="waiting/")),
    path("approvals/<slug:tab>/", views.show, name="approvals"),
    path("approvals/<slug:tab>/<uuid:pk>/", views.show, name="approvals"),
    path("tickets/", RedirectView.as_view(url="open/")),
    path("tickets/<slug:tab>/", views.show, name="tickets"),
    path("tickets/<slug:tab>/<int:pk>/", views.show, name="tickets"),
    path("conversations/<uuid:pk>/take-over/", views.take_over, name="take_over"),
    path("conversations/<uuid:pk>/reply/", views.reply, name="reply"),
    path("conversations/<uuid:pk>/hand-back/", views.hand_back, name="hand_back"),
    path("conversations/<uuid:pk>/resolve/", views.resolve, name="resolve"),
    path("decisions/<int:pk>/approve/", views.approve, name="approve"),
    path("decisions/<int:pk>/reject/", views.reject, name="reject"),
    path("payouts/<uuid:pk>/paid/", views.record_payout, name="record_payout"),
    path("payouts/<uuid:pk>/failed/", views.fail_payout, name="fail_payout"),
    path("tickets/<int:pk>/close/", views.close_ticket, name="close_ticket"),
    path("tickets/<int:pk>/reopen/", views.reopen_ticket, name="reopen_ticket"),
]
