"""Score the rehearsal model's routing on public intent sets, through the real importer and runner.

    python -m benchmarks.intents FOLDER [SET ...]

FOLDER holds hint3/, bitext/, banking77/ and clinc150/, with the files that SETS names. Each intent becomes
an agent. Its handoff description is its name and a few example rows, and no such row is scored.
"""

import argparse
import csv
import io
import json
import os
import re
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import django
from django.core.management import call_command

ENTRY = "triage"
NO_INTENT = {"NO_NODES_DETECTED", "oos"}
Row = tuple[str, str]


@dataclass(frozen=True)
class IntentSet:
    file: str
    text: str
    label: str
    examples: int = 5
    """For each intent, spread evenly over its rows."""
    test: str = ""
    """Scored in place of the file's other rows."""
    extra: str = ""
    """Scored as well."""


SETS = {
    "sofmattress": IntentSet(
        "hint3/sofmattress_train.csv", "sentence", "label", test="hint3/sofmattress_test.csv"
    ),
    "curekart": IntentSet("hint3/curekart_train.csv", "sentence", "label"),
    "powerplay11": IntentSet("hint3/powerplay11_train.csv", "sentence", "label"),
    "bitext": IntentSet("bitext/train_slice.csv", "utterance", "intent"),
    "banking77": IntentSet("banking77/train_slice.csv", "text", "category"),
    "clinc150": IntentSet("clinc150/in_scope_slice.csv", "text", "intent", extra="clinc150/out_of_scope.csv"),
}


def slug_of(label: str) -> str:
    return (
        ENTRY
        if label in NO_INTENT
        else re.sub(r"^(?=\d)", "n", re.sub(r"[^a-z0-9_]", "", label.lower()))[:50]
    )


def plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def split(folder: Path, source: IntentSet) -> tuple[dict[str, list[str]], list[Row]]:
    """Each intent's examples, and the rows to score."""

    def read(name: str) -> list[Row]:
        with (folder / name).open(encoding="utf-8-sig", newline="") as file:
            return [(row[source.text], slug_of(row[source.label])) for row in csv.DictReader(file)]

    rows, texts = read(source.file), defaultdict(list)
    for text, slug in rows:
        texts[slug].append(" ".join(text.split()))
    examples = {
        slug: own[:: max(1, len(own) // source.examples)][: source.examples] for slug, own in texts.items()
    }
    shown = {plain(text) for own in examples.values() for text in own}
    scored = [*(read(source.test) if source.test else rows), *(read(source.extra) if source.extra else [])]
    return examples, [(text, slug) for text, slug in scored if text.strip() and plain(text) not in shown]


def team_of(name: str, examples: dict[str, list[str]]) -> dict:
    handoffs = [
        {"to": slug, "description": f"Use for {slug.replace('_', ' ')}. Typical words: {'; '.join(own)}"}
        for slug, own in examples.items()
    ]
    entry = {
        "slug": ENTRY,
        "name": "Triage",
        "instructions": "Hand off if one transfer fits.",
        "handoffs": handoffs,
    }
    agents = [{"slug": slug, "name": slug, "instructions": "Answer the customer."} for slug in examples]
    return {"slug": name, "name": name, "entry": ENTRY, "agents": [entry, *agents]}


def score(name: str, folder: Path, home: Path) -> str:
    examples, rows = split(folder, SETS[name])
    (home / "team.yaml").write_text(json.dumps(team_of(name, examples)))
    with (home / "cases.csv").open("w", encoding="utf-8", newline="") as file:
        # Named, since a set may hold one text twice, even under two labels.
        csv.writer(file).writerows(
            [("name", "messages", "agent"), *((n, *row) for n, row in enumerate(rows, 1))]
        )
    call_command("team", "import", home / "team.yaml", stdout=io.StringIO(), stderr=io.StringIO())
    call_command("cases", "import", name, home / "cases.csv", stdout=io.StringIO())
    output, started = io.StringIO(), time.monotonic()
    with suppress(SystemExit):  # Below the thresholds.
        call_command("eval", name, "--json", "--rehearsal", stdout=output)
    report = json.loads(output.getvalue())
    routing = report["measures"]["routing"]
    unfit = [cell for cell in report["confusion"] if cell["expected"] == ENTRY]
    kept = sum(cell["cases"] for cell in unfit if cell["got"] == ENTRY)
    cells = [
        name,
        len(examples),
        f"{routing['total']:,}",
        "{:.1f}% ({:.1f}–{:.1f})".format(routing["percent"], *routing["interval"]),
        f"{kept:,} of {sum(cell['cases'] for cell in unfit):,}" if unfit else "",
        report["errors"],
        f"{time.monotonic() - started:.0f}",
    ]
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sets", nargs="*", metavar="SET", help=", ".join(SETS))
    options = parser.parse_args()
    if unknown := set(options.sets) - SETS.keys():
        parser.error(f"There is no set {min(unknown)}.")
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(
            DJANGO_SETTINGS_MODULE="support.settings", SWITCHBOARD_HOME=home, DATABASE_URL="", REDIS_URL=""
        )
        django.setup()
        from agents_app.runtime.rehearsal import model

        model.PAUSE_SECONDS = 0  # It only makes replies look typed.
        print("The rehearsal model's scores. It only matches words, and is no language model.\n")
        print("| Set | Intents | Cases | Routing (95% interval) | No intent, kept | Errors | Seconds |")
        print("| --- " * 7 + "|")
        for name in options.sets or SETS:
            print(score(name, options.folder, Path(home)), flush=True)


if __name__ == "__main__":
    main()
