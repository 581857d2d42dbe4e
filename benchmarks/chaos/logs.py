"""Find the tracebacks that an outage does not explain."""

import re
from collections import Counter

_RECORD_START = re.compile(r"^(?=\d{4}-\d\d-\d\d \d\d:)", re.MULTILINE)
_EXCEPTION = re.compile(r"^Traceback \(most recent call last\):\n(?:\s.*\n)+(.*)", re.MULTILINE)
_CONNECTION_ERROR = re.compile(
    r"(django\.db\.utils|psycopg)\.OperationalError: .*(connection|database system is)"
    r"|redis\.exceptions\.ConnectionError"
)


def unexplained_tracebacks(log: str) -> list[str]:
    """Of a chain of exceptions, only the last got away."""
    chains = filter(None, map(_EXCEPTION.findall, _RECORD_START.split(log)))
    counts = Counter(chain[-1] for chain in chains if not _CONNECTION_ERROR.match(chain[-1]))
    return [f"{count} × {line}" for line, count in counts.most_common()]
