from agents_app.spec.team import TeamSpec
from support.evals.cases import parse_script
from support.evals.models import Case
from support.evals.report import Report
from support.evals.runs import start_run
from tests.helpers.desk import SHOP, settle

ORDER = {"number": "ORD-1", "total": "299", "currency": "USD"}


def add_case(team, *messages, **keys):
    case = Case(team=team).write(parse_script({"messages": messages, **keys}))
    case.save()
    return case


def played(team, spec=SHOP, **options):
    """The report of a run that Celery has played."""
    run = start_run(team, spec, by=None, **options)
    settle()
    run.refresh_from_db()
    assert run.state == "finished"
    return Report(run)


def damaged_shop():
    """Triage's handoff to refunds no longer says what it is for."""
    data = SHOP.model_dump(mode="json")
    data["agents"][0]["handoffs"][1]["description"] = "Use for invoices."
    return TeamSpec.model_validate(data)


EVERYTHING = {
    "name": "All of it",
    "customer": "guest",
    "context": {"tier": "premium"},
    "orders": [
        ORDER
        | {"status": "shipped", "due_in_days": -1, "delivered_days_ago": 0, "items": '1 × 27" screen'}
        | {
            "refunded": "5.50",
            "refunds": [
                {"amount": "20", "days_ago": 3, "reviewed": True},
                {"amount": "1", "status": "flagged"},
            ],
        }
    ],
    "agent": "refunds",
    "path": ["triage", "refunds"],
    "blocked": False,
    "tools": [
        {"tool": "request_refund", "arguments": {"reason": "a b", "amount": "9"}},
        {"tool": "get_order"},
    ],
    "never_tools": ["open_ticket", "escalate"],
    "refund": "flagged",
    "says": ["sorry, really", "抱歉"],
    "never_says": ["paid"],
    "language": "zh",
    "rubric": "Apologises.\nPromises nothing.",
}
