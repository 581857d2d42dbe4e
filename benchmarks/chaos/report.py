import os
import sys
import time
from collections.abc import Mapping, Sequence
from statistics import median

EXAMPLES = 10

_start = time.monotonic()


def show_progress(text: str) -> None:
    print(f"{time.monotonic() - _start:4.0f} s  {text}", file=sys.stderr)


def print_report(
    faults: Mapping[str, int],
    outcomes: Mapping[str, int],
    seconds: Mapping[str, Sequence[float]],
    problems: Mapping[str, Sequence[str]],
) -> None:
    print_table("Faults", faults)
    print_table("Outcomes", outcomes)
    seconds = {**seconds, "the whole run": [time.monotonic() - _start]}
    spreads = {what: f"{median(times):.1f} / {max(times):.1f}" for what, times in seconds.items() if times}
    print_table("Seconds, median / longest", spreads)
    load = " ".join(f"{each:.1f}" for each in os.getloadavg())
    print_table("Machine", {"load average over 1, 5 and 15 minutes": load})
    print_table("Problems", {kind: len(found) for kind, found in problems.items()})
    print()
    for kind, found in problems.items():
        for example in found[:EXAMPLES]:
            print(f"{kind}: {example}")
    print("Failed." if any(problems.values()) else "Passed.")


def print_table(title: str, rows: Mapping[str, object]) -> None:
    if rows:
        print(f"\n{title}")
    for name, value in rows.items():
        print(f"  {name:<56}{value:>14}")
