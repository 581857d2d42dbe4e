from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db import IntegrityError, transaction
from django.utils.translation import gettext, gettext_noop

from agents_app.definitions.models import Team
from agents_app.wording import listed
from support.core.errors import Conflict, Refused
from support.core.table import quote

from .models import DERIVED, Article
from .reading import Reading
from .sources import Source

BATCH = 500
_NOTHING = gettext_noop("Nothing was imported.")


@dataclass(frozen=True)
class ImportResult:
    """The titles of the articles, by what became of them."""

    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    ignored_columns: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        added, updated, unchanged = (
            f"{len(titles):,}" for titles in (self.added, self.updated, self.unchanged)
        )
        counts = gettext("Articles: %(added)s added, %(updated)s updated, %(unchanged)s unchanged.") % {
            "added": added,
            "updated": updated,
            "unchanged": unchanged,
        }
        if ignored := listed(map(quote, self.ignored_columns)):
            counts += " " + gettext("Ignored unknown columns: %(ignored)s.") % {"ignored": ignored}
        return counts


def import_articles(sources: Sequence[Source], team: Team | None = None) -> ImportResult:
    """Store every article of these files, or none. One that the team has under the same title is updated."""
    try:
        reading = Reading(sources)
    except Refused as refusal:
        raise Refused(f"{gettext(_NOTHING)}\n{refusal}") from refusal
    theirs = Article.objects.filter(team=team).defer("terms").iterator(BATCH)
    stored = {article.title_key: article for article in theirs if article.title_key in reading.entries}
    result = ImportResult(ignored_columns=reading.ignored_columns)
    changed = []
    for key, entry in reading.entries.items():
        article = stored.get(key) or Article(team=team)
        if all(getattr(article, name) == value for name, value in entry.values.items()):
            result.unchanged.append(article.title)
            continue
        for name, value in entry.values.items():
            setattr(article, name, value)
        article.derive()  # Before the transaction: on SQLite, every chat waits for that.
        (result.updated if article.pk else result.added).append(article.title)
        changed.append(article)
    _store(changed)
    return result


def _store(articles: list[Article]) -> None:
    fields = ["title", "body", "keywords", "url", "is_hidden", "updated_at", *DERIVED]
    try:
        with transaction.atomic():
            Article.objects.bulk_create(
                articles, BATCH, update_conflicts=True, unique_fields=["pk"], update_fields=fields
            )
    except IntegrityError:
        cause = gettext("Someone changed the articles meanwhile. Import again.")
        raise Conflict(f"{gettext(_NOTHING)}\n{cause}") from None
