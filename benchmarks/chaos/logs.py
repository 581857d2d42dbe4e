"""Find the tracebacks that an outage does not explain."""

import re
from collections import Counter
from collections.abc import Iterable

_RECORD_START = re.compile(r"^(?=\d{4}-\d\d-\d\d \d\d:)", re.MULTILINE)
_EXCEPTION = re.compile(r"^Traceback \(most recent call last\):\n(?:\s.*\n)+(.*)", re.MULTILINE)
_COMPLAINT = re.compile(r"^[\d-]+ [\d:,]+ ((?:WARNING|ERROR|CRITICAL) .*?)(?: \w+_id=\S+)*$", re.MULTILINE)
_RUN_AS_ROOT = "running the worker with superuser privileges"
_CONNECTION_ERROR = re.compile(
    r"(django\.db\.utils|psycopg)\.OperationalError: .*(connection|database system is)"
    r"|redis\.exceptions\.ConnectionError"
)


def unexplained_tracebacks(log: str) -> list[str]:
    """Of a chain of exceptions, only the last got away."""
    chains = filter(None, map(_EXCEPTION.findall, _RECORD_START.split(log)))
    return _counted(chain[-1] for chain in chains if not _CONNECTION_ERROR.match(chain[-1]))


def complaints(log: str) -> list[str]:
    """Every warning and error, for a run in which nothing is broken on purpose."""
    return _counted(line for line in _COMPLAINT.findall(log) if _RUN_AS_ROOT not in line)


def _counted(lines: Iterable[str]) -> list[str]:
    return [f"{count} × {line}" for line, count in Counter(lines).most_common()]
