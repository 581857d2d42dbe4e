"""These read what the product's own formatter writes, so that a change to it cannot blind the scan."""

import logging

from django.db import OperationalError

from benchmarks.chaos.logs import complaints, unexplained_tracebacks
from support.ops.logs import TextLines

OUTAGE = "consuming input failed: server closed the connection unexpectedly"


def record(*errors):
    """The errors are a chain, of which the last got away."""
    cause = None
    for error in errors:
        try:
            raise error from cause
        except Exception as raised:
            cause = raised
    exc_info = cause and (type(cause), cause, cause.__traceback__)
    return TextLines().format(logging.LogRecord("a", logging.ERROR, "", 1, "b", (), exc_info)) + "\n"


def test_a_lost_connection_is_explained_and_a_deadlock_is_not():
    texts = "deadlock detected", OUTAGE, "deadlock detected"
    log = "".join(record(OperationalError(text)) for text in texts)
    assert unexplained_tracebacks(log) == ["2 × django.db.utils.OperationalError: deadlock detected"]


def test_a_bug_in_handling_an_outage_is_not_explained_by_it():
    log = record(OperationalError(OUTAGE), KeyError(1)) + record(
        ExceptionGroup("", [OperationalError(OUTAGE)])
    )
    assert unexplained_tracebacks(log) == ["1 × KeyError", "1 × ExceptionGroup"]


def test_a_calm_run_counts_every_complaint():
    assert complaints(f"Serving.\n{record()}{record(KeyError(1))}") == ["2 × ERROR a: b"]
