from django.urls import path
from django.views.generic import RedirectView

from . import refund_views, views

app_name = "console"
urlpatterns = [
    path("", views.home, name="home"),
    path("inbox/", RedirectView.as_view(url="open/")),
    path("inbox/<slug:tab>/", views.show, name="inbox"),
    path("inbox/<slug:tab>/<uuid:pk>/", views.show, name="inbox"),
    path("approvals/", RedirectView.as_view(url="waiting/")),
    path("approvals/<slug:tab>/", views.show, name="approvals"),
    path("approvals/<slug:tab>/<uuid:pk>/", views.show, name="approvals"),
    path("ledger/", views.show, name="ledger"),
    path("orders/<int:pk>/refund/", views.show, name="new_refund"),
    path("orders/<int:pk>/refund/<uuid:conversation_id>/", views.show, name="new_refund"),
    path("tickets/", RedirectView.as_view(url="open/")),
    path("tickets/<slug:tab>/", views.show, name="tickets"),
    path("tickets/<slug:tab>/<int:pk>/", views.show, name="tickets"),
    path("conversations/<uuid:pk>/take-over/", views.take_over, name="take_over"),
    path("conversations/<uuid:pk>/reply/", views.reply, name="reply"),
    path("conversations/<uuid:pk>/hand-back/", views.hand_back, name="hand_back"),
    path("conversations/<uuid:pk>/resolve/", views.resolve, name="resolve"),
    path("decisions/<int:pk>/approve/", refund_views.approve, name="approve"),
    path("decisions/<int:pk>/reject/", refund_views.reject, name="reject"),
    path("payouts/<uuid:pk>/paid/", refund_views.record_payout, name="record_payout"),
    path("payouts/<uuid:pk>/failed/", refund_views.fail_payout, name="fail_payout"),
    path("payouts/<uuid:pk>/returned/", refund_views.record_return, name="record_return"),
    path("payouts/<uuid:pk>/ask/", refund_views.ask_gateway, name="ask_gateway"),
    path("payouts/<uuid:pk>/by-hand/", refund_views.settle_by_hand, name="settle_by_hand"),
    path("payouts/<uuid:pk>/followed-up/", refund_views.close_follow_up, name="close_follow_up"),
    path("refunds/pause/", refund_views.pause, name="pause"),
    path("refunds/find-order/", refund_views.find_order, name="find_order"),
    path("orders/<int:pk>/raise-refund/", refund_views.raise_refund, name="raise_refund"),
    path("ledger/compare/", refund_views.compare, name="compare"),
    path("differences/<int:pk>/noted/", refund_views.note_difference, name="note_difference"),
    path("ledger/export/", refund_views.export, name="export"),
    path("tickets/<int:pk>/close/", views.close_ticket, name="close_ticket"),
    path("tickets/<int:pk>/reopen/", views.reopen_ticket, name="reopen_ticket"),
]
