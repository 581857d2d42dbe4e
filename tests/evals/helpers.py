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
