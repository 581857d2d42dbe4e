from benchmarks.chaos.logs import unexplained_tracebacks

OUTAGE = "django.db.utils.OperationalError: consuming input failed: server closed the connection unexpectedly"
DEADLOCK = "django.db.utils.OperationalError: deadlock detected"


def record(*exceptions):
    chain = [f'Traceback (most recent call last):\n  File "a.py"\n    a()\n{each}\n' for each in exceptions]
    return "2027-01-02 15:29:51,611 ERROR a: b\n" + "\nDuring handling, another occurred:\n\n".join(chain)


def test_a_lost_connection_is_explained_and_a_deadlock_is_not():
    log = record(DEADLOCK) + record(OUTAGE) + record(DEADLOCK)
    assert unexplained_tracebacks(log) == [f"2 × {DEADLOCK}"]


def test_a_bug_in_handling_an_outage_is_not_explained_by_it():
    assert unexplained_tracebacks(record(OUTAGE, "KeyError: 1")) == ["1 × KeyError: 1"]
