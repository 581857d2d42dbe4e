import time
from collections.abc import Iterator

PATIENCE = 300
"""In seconds. It only ends a run that has failed, so it is ample for a slow machine."""


class GaveUp(Exception):
    pass


def tries(what: str, pause: float = 0.25) -> Iterator[None]:
    """Loop over this until the thing has happened."""
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        yield
        time.sleep(pause)
    raise GaveUp(f"Waited {PATIENCE} s for {what}.")
