"""What installed Python packages add, through entry points."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from django.core.exceptions import ImproperlyConfigured

TOOLS, GATEWAYS = "switchboard.tools", "switchboard.gateways"


class BrokenPlugin(ImproperlyConfigured):
    def __init__(self, point: EntryPoint, fault: str) -> None:
        package = point.dist.name if point.dist else point.module
        super().__init__(
            f"The plug-in “{point.name}” ({point.group} in the package {package}) {fault}. "
            "Mend the package, or uninstall it."
        )


@cache
def _all_entry_points() -> Any:
    return entry_points()


def installed(group: str) -> dict[str, EntryPoint]:
    found: dict[str, EntryPoint] = {}
    for point in _all_entry_points().select(group=group):
        if found.setdefault(point.name, point) is not point:
            raise BrokenPlugin(point, f"has the same name as {found[point.name].value}")
    return found


def load(point: EntryPoint) -> Any:
    try:
        return point.load()
    except Exception as error:
        raise BrokenPlugin(point, f"cannot be loaded: {type(error).__name__}: {error}") from error
