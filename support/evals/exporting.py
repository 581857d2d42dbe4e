from typing import BinaryIO

from django.utils.translation import gettext

from agents_app.definitions.models import Team
from agents_app.spec.yaml_form import as_yaml
from support.core.errors import Refused
from support.core.spreadsheets import write_sheet

from .columns import LAYOUT, as_row
from .reading import FORMAT

FORMS = ("yaml", "csv", "xlsx")
LONGEST_CELL = 32_767


def export_cases(team: Team, form: str, output: BinaryIO) -> None:
    """In a file that imports to the same cases."""
    cases = [
        case.script.as_data() | ({} if case.is_active else {"active": False})
        for case in team.cases.order_by("pk")
    ]
    if form == "yaml":
        output.write(as_yaml({"format": FORMAT, "cases": cases}).encode())
        return
    rows = list(map(as_row, cases))
    if any(len(cell) > LONGEST_CELL for row in rows for cell in row):
        raise Refused(gettext("A case is too long for a spreadsheet's cell. Export as YAML."))
    write_sheet(output, form, list(LAYOUT.columns), rows)
