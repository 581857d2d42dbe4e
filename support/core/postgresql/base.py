"""Django's PostgreSQL backend, but quick to get over a restart of the server."""

import select
import time
from typing import Any
from weakref import WeakKeyDictionary

import psycopg
from django.db.backends.postgresql import base

TRUSTED_SECONDS = 1

_checked_at: WeakKeyDictionary[Any, float] = WeakKeyDictionary()


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        """The pool's own check finds dead connections one by one, and sleeps ever longer between them."""
        connection = super().get_new_connection(conn_params)
        if not self.pool or _seems_alive(connection):
            return connection
        try:
            self.pool.check_connection(connection)
        except psycopg.Error:
            self.pool.putconn(connection)
            self.pool.drain()
            return super().get_new_connection(conn_params)
        _checked_at[connection] = time.monotonic()
        return connection


def _seems_alive(connection: Any) -> bool:
    """A server that ends a connection makes its socket readable. Only a round trip finds one that is gone."""
    if connection.closed or time.monotonic() - _checked_at.get(connection, 0) > TRUSTED_SECONDS:
        return False
    poller = select.poll()
    poller.register(connection.fileno(), select.POLLIN)
    return not poller.poll(0)
