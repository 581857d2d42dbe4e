"""The cases that come with a bundled team."""

from dataclasses import replace
from pathlib import Path

from agents_app.definitions.models import Team
from agents_app.definitions.specs import draft_spec

from .fit import misfits
from .importing import import_cases
from .reading import read_path

BUNDLED = Path(__file__).parent / "bundled_cases"


def load_bundled_cases(team: Team, name: str) -> int:
    """Add those that the team lacks and that fit its draft, and say how many. None is overwritten."""
    if not (path := {path.stem: path for path in BUNDLED.glob("*.yaml")}.get(name)):
        return 0
    file, spec, stored = read_path(path), draft_spec(team), set(team.cases.values_list("key", flat=True))
    new = [
        entry
        for entry in file.entries
        if entry.script.key not in stored and not any(misfits(entry.script, spec))
    ]
    return len(import_cases(team, replace(file, entries=new), by=None).added) if new else 0
