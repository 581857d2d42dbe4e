from django.urls import include, path
from django.views.generic import RedirectView

from . import change_views, conversation_views, refund_views, views

_DIALOGS = ("hand_back", "pass_on", "block")
_on_a_conversation = [
    path("take-over/", conversation_views.take_over, name="take_over"),
    path("reply/", conversation_views.reply, name="reply"),
    path("note/", conversation_views.note, name="note"),
    path("suggest/", conversation_views.suggest, name="suggest"),
    path("hand-back/", conversation_views.hand_back, name="hand_back"),
    path("pass-on/", conversation_views.pass_on, name="pass_on"),
    path("resolve/", conversation_views.resolve, name="resolve"),
    path("priority/", conversation_views.set_priority, name="set_priority"),
    path("tags/", conversation_views.tag, name="tag"),
    path("block/", conversation_views.block, name="block"),
    path("unblock/", conversation_views.unblock, name="unblock"),
    path("lines/<int:seq>/", conversation_views.earlier, name="earlier"),
    *(
        path(f"dialogs/{name}/", conversation_views.dialog, {"name": name}, name="dialog")
        for name in _DIALOGS
    ),
]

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
    path("away/", views.set_away, name="set_away"),
    path("agents/pause/", views.pause_agents, name="pause_agents"),
    path("conversations/<uuid:pk>/", include(_on_a_conversation)),
    path("decisions/<int:pk>/approve/", refund_views.approve, name="approve"),
    path("decisions/<int:pk>/reject/", refund_views.reject, name="reject"),
    path("decisions/<uuid:pk>/done/", change_views.record_done, name="change_done"),
    path("decisions/<uuid:pk>/not-done/", change_views.record_not_done, name="change_not_done"),
    path("decisions/<uuid:pk>/send/", change_views.send_again, name="send_change"),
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
