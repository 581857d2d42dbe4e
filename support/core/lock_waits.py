"""Give up on a PostgreSQL lock with a refusal. A database thread that waits serves nobody else."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import OperationalError
from psycopg.errors import LockNotAvailable

from .errors import Refused


@contextmanager
def refusing_if_locked(refusal: Refused) -> Iterator[None]:
    try:
        yield
    except OperationalError as error:
        if not isinstance(error.__cause__, LockNotAvailable):
            raise
        raise refusal from None
