"""What the calls share. Input is bounded here, so that no database meets a value that it cannot store."""

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Annotated, Any, Generic, Literal, TypeVar

from django.conf import settings
from django.db.models import TextChoices
from django.http import HttpRequest
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

T = TypeVar("T")

PAGE_SIZE = 100
LAST_SEQ = 2**31 - 1

Line = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200, pattern=r"^[^\x00-\x1f]*$")]
Whose = Annotated[Line, Field(min_length=1)]
"""A filter by customer. Taken for no filter, a blank would show one customer everyone's rows."""
Prose = Annotated[str, StringConstraints(pattern=r"^[^\x00]*$")]
Number = Annotated[int, Field(ge=0, le=LAST_SEQ)]
Id = Annotated[int, Field(ge=0, lt=2**53)]
Limit = Annotated[int, Field(ge=1, le=PAGE_SIZE, description="Rows on a page.")]


def one_of(choices: type[TextChoices]) -> Any:
    """Their values in place. Several models call theirs `Status`, and the description goes by that name."""
    return Literal[tuple(choices.values)]


class Input(BaseModel):
    model_config = ConfigDict(extra="forbid")  # A misspelt `amount` must not approve the whole sum.


class Page(BaseModel, Generic[T]):
    results: list[T]
    next: str | None = Field(description="The following page's URL.")


def page_of(
    request: HttpRequest,
    rows: Any,
    limit: int,
    *,
    cursor: str | Callable[[Any], str],
    present: Callable[[Any], Any],
) -> dict[str, Any]:
    """The first page of `rows`. The next one starts `after` the last row's `cursor`."""
    page: Sequence[Any] = list(rows[: limit + 1])
    following = None
    if len(page) > limit:
        query = request.GET.copy()
        query["after"] = str((attrgetter(cursor) if isinstance(cursor, str) else cursor)(page[limit - 1]))
        following = request.build_absolute_uri(f"{settings.PUBLIC_URL}{request.path}?{query.urlencode()}")
    return {"results": [shown for row in page[:limit] if (shown := present(row))], "next": following}


def narrowed(rows: Any, **conditions: Any) -> Any:
    """By those filters that were given."""
    return rows.filter(**{name: value for name, value in conditions.items() if value not in (None, "")})
