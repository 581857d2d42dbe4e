import psycopg
from psycopg_pool import ConnectionPool
from psycopg_pool.base import AttemptWithBackoff

from support.environment.install import postgresql
from tests.helpers.services import eventually

FASTER = 500


def test_the_pool_keeps_trying_at_short_intervals_however_long_the_database_is_away(monkeypatch):
    """Left alone, each of its two connections is tried ten times, ever more slowly, and then given up."""
    attempts = []

    class Refused(psycopg.Connection):
        @classmethod
        def connect(cls, *_, **__):
            attempts.append(1)
            raise psycopg.OperationalError

    options = {"reconnect_timeout": 300} | postgresql("postgresql://unused/unused")["OPTIONS"]["pool"]
    options["reconnect_timeout"] /= FASTER
    monkeypatch.setattr(AttemptWithBackoff, "INITIAL_DELAY", AttemptWithBackoff.INITIAL_DELAY / FASTER)
    with ConnectionPool(connection_class=Refused, **options):
        eventually(lambda: len(attempts) >= 30)
