"""The ids that go onto every line that a turn, a task or a socket logs."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from types import MappingProxyType

_ids: ContextVar[Mapping[str, object]] = ContextVar("log_ids", default=MappingProxyType({}))


def current_ids() -> Mapping[str, object]:
    return _ids.get()


def note_in_logs(**ids: object) -> None:
    """For the rest of the current asyncio task, and for those that it starts."""
    _ids.set({**_ids.get(), **ids})


def forget_ids() -> None:
    _ids.set({})


@contextmanager
def logged_with(ids: Mapping[str, object]) -> Iterator[None]:
    """For work that a pooled thread does on another's behalf."""
    token = _ids.set(ids)
    try:
        yield
    finally:
        _ids.reset(token)
