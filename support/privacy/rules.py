"""What erasure does to each table. A test fails for a model that is not named here."""

EXPORTED = {
    "conversations.Event": "conversation",
    "photos.Photo": "conversation",
    "tickets.Ticket": "conversation",
    "refunds.Refund": "conversation",
    "approvals.Approval": "conversation",
    "connectors.Change": "conversation",
    "identity.OrderClaim": "conversation",
    "turns.Turn": "conversation",
    "turns.Verdict": "turn__conversation",
    "evals.Case": "conversation",
}
"""What a customer's export has of each conversation, and the way from a row to that."""

DELETED = (
    *("conversations.Conversation", "conversations.Conversation_tags", "conversations.Event"),
    *("photos.Photo", "tickets.Ticket", "identity.OrderClaim", "connectors.Change", "console.Viewing"),
    *("turns.Turn", "turns.Verdict", "evals.Case", "webhooks.Delivery"),
    *("review.Summary", "review.Hop", "review.Usage", "review.SearchText"),
)
"""They go with their conversation, by cascade."""

TREATED = {
    "conversations.Customer": "Deleted, or left nameless where an order or a refund points at it.",
    "orders.Order": "Keeps its number, status, dates and amounts.",
    "refunds.Refund": "Keeps all but its words.",
    "approvals.Approval": "A refund's keeps all but its words. Others are deleted.",
    "evals.Result": "Keeps its scores, so that its run still adds up.",
    "photos.StoredFile": "Deleted with its photo.",
    "orders.OrderImport": "Every upload is deleted, since any may name the customer.",
    "orders.FilePart": "Deleted with its upload.",
}
"""By `deleting.py` and `erasing.py`."""

_DEFINITIONS = "Provider Team ContextField Agent Handoff Consultation Route Release DraftEdit Rule"
IMPERSONAL = (
    *("auth.User", "auth.User_groups", "auth.User_user_permissions", "auth.Group", "auth.Group_permissions"),
    *("auth.Permission", "contenttypes.ContentType", "sessions.Session", "accounts.ApiKey"),
    "admin.LogEntry",  # Never written: the audit log has its place.
    "accounts.AuditEntry",  # It names rows by number, and never holds a customer's name or words.
    *("login.SecondFactor", "login.Attempt", "login.LoginSettings"),
    *(f"definitions.{name}" for name in _DEFINITIONS.split()),
    *("desk.DeskSettings", "desk.OpeningHours", "desk.Holiday", "desk.CannedReply", "desk.Presence"),
    *("conversations.Tag", "knowledge.Article", "chat.ChatSettings", "dispatch.StaffAlert"),
    *("approvals.ApproverLimit", "refunds.RefundPolicy", "refunds.RefundSettings", "refunds.Reconciliation"),
    *("refunds.Difference", "refunds.SandboxPayout", "photos.DiscardedFile", "connectors.HttpTool"),
    *("evals.Thresholds", "evals.Run", "review.Export", "canary.Canary", "studio.Publication"),
    *("webhooks.Endpoint", "webhooks.AnnouncedApproval", "privacy.Retention", "privacy.Scrub"),
    *("budgets.Budget", "budgets.Day"),
    *("monitoring.Counter", "monitoring.Checklist", "monitoring.Worker", "monitoring.TraceExport"),
)
"""They hold nothing that a customer said or is known by."""
