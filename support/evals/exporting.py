from typing import BinaryIO

from agents_app.definitions.models import Team
from agents_app.spec.yaml_form import as_yaml
from support.core.spreadsheets import write_sheet

from .columns import LAYOUT, as_row
from .reading import FORMAT

FORMS = ("yaml", "csv", "xlsx")


def export_cases(team: Team, form: str, output: BinaryIO) -> None:
    """In a file that imports to the same cases."""
    cases = [
        case.script.as_data() | ({} if case.is_active else {"active": False})
        for case in team.cases.order_by("pk")
    ]
    if form == "yaml":
        output.write(as_yaml({"format": FORMAT, "cases": cases}).encode())
    else:
        write_sheet(output, form, list(LAYOUT.columns), map(as_row, cases))
