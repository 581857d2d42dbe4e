from collections.abc import Callable, Sequence
from typing import Annotated, Any, Generic, TypeVar

from django.conf import settings
from django.http import HttpRequest
from pydantic import BaseModel, ConfigDict, StringConstraints

T = TypeVar("T")

PAGE_SIZE = 100

Line = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200, pattern=r"^[^\x00-\x1f]*$")]


class Input(BaseModel):
    model_config = ConfigDict(extra="forbid")  # A misspelt `amount` must not approve the whole sum.


class Page(BaseModel, Generic[T]):
    results: list[T]
    next: str | None


def page_of(request: HttpRequest, rows: Any, *, cursor: str, present: Callable[[Any], Any]) -> dict[str, Any]:
    """The first page of `rows`. The next one starts `after` the last row's `cursor` attribute."""
    page: Sequence[Any] = list(rows[: PAGE_SIZE + 1])
    following = None
    if len(page) > PAGE_SIZE:
        query = request.GET.copy()
        query["after"] = str(getattr(page[PAGE_SIZE - 1], cursor))
        following = request.build_absolute_uri(f"{settings.PUBLIC_URL}{request.path}?{query.urlencode()}")
    return {"results": [shown for row in page[:PAGE_SIZE] if (shown := present(row))], "next": following}
