"""Store a file's cases: all of them, or none."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext

from agents_app.definitions.drafts import lock_team
from agents_app.definitions.models import Team
from agents_app.definitions.rewording import reworded
from agents_app.definitions.specs import draft_spec
from agents_app.spec.validation import InvalidTeam
from agents_app.wording import labelled, listed
from support.accounts.actions import audit
from support.core.errors import Refused

from .cases import check_room, parse_script
from .fit import misfits
from .models import Case
from .reading import CaseFile, Entry

WARNINGS_SHOWN = 10


@dataclass
class Plan:
    added: list[Case] = field(default_factory=list)
    updated: list[Case] = field(default_factory=list)
    unchanged: list[Case] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        counts = {"added": len(self.added), "updated": len(self.updated), "unchanged": len(self.unchanged)}
        return gettext("Cases added: %(added)s. Updated: %(updated)s. Unchanged: %(unchanged)s.") % counts


def plan_import(team: Team, file: CaseFile) -> Plan:
    plan, stored = Plan(), {case.key: case for case in team.cases.all()}
    for entry in file.entries:
        if (case := stored.get(entry.script.key)) is None:
            plan.added.append(Case(team=team, is_active=entry.is_active).write(entry.script))
            continue
        before = case.data, case.is_active
        _update(case, entry, file.columns)
        (plan.unchanged if before == (case.data, case.is_active) else plan.updated).append(case)
    check_room(team, len(plan.added))
    plan.warnings = _warnings(team, file, [*plan.added, *plan.updated, *plan.unchanged])
    return plan


def _update(case: Case, entry: Entry, columns: list[str]) -> None:
    kept = {name: value for name, value in case.data.items() if name not in columns}
    try:
        case.write(parse_script(kept | entry.script.as_data()) if kept else entry.script)
    except Refused as refusal:
        raise Refused(labelled(entry.place, refusal)) from None
    case.is_active = entry.is_active if "active" in columns else case.is_active
    case.updated_at = timezone.now()


def _warnings(team: Team, file: CaseFile, cases: list[Case]) -> list[str]:
    warnings = []
    if file.ignored:
        warnings.append(
            gettext("These columns are not imported: %(names)s.") % {"names": listed(file.ignored)}
        )
    if idle := sum(not case.has_expectations for case in cases):
        warnings.append(
            gettext("Cases that expect nothing, and so are left out of runs: %(count)s.") % {"count": idle}
        )
    with suppress(InvalidTeam):  # The draft may be half written. A run checks again.
        spec = draft_spec(team)
        faults = Counter(reason for case in cases for _, reason in misfits(case.script, spec))
        warnings += [
            gettext("%(reason)s Cases that would be errors in a run: %(count)s.")
            % {"reason": reworded(reason), "count": count}
            for reason, count in faults.most_common(WARNINGS_SHOWN)
        ]
    return warnings


@transaction.atomic
def import_cases(team: Team, file: CaseFile, *, by: User | None) -> Plan:
    plan = plan_import(lock_team(team.pk), file)
    Case.objects.bulk_create(plan.added, batch_size=500)
    Case.objects.bulk_update(
        plan.updated, ["data", "words", "has_expectations", "is_active", "updated_at"], batch_size=100
    )
    audit("cases.imported", team, actor=by, added=len(plan.added), updated=len(plan.updated))
    return plan
