"""What an agent gets when it searches the help articles."""

import threading
from dataclasses import dataclass
from functools import cache

from .models import Article
from .passages import best_passage
from .query import Query
from .ranking import rank
from .shelf import Shelf

_shelf = cache(Shelf)
_lock = threading.Lock()


@dataclass(frozen=True)
class Hit:
    title: str
    text: str
    """Markdown: the article, or the best passage of a long one."""
    url: str
    """Empty if the article has no public address."""


def search_articles(team_id: int | None, query: str, limit: int = 3) -> list[Hit]:
    """The best of the team's articles and the shared ones, or none if none is about the query."""
    asked = Query(query)
    with _lock:
        shelves = [_shelf(owner) for owner in dict.fromkeys([None, team_id])]
        for shelf in shelves:
            shelf.catch_up()
        best = rank(asked, shelves)[:limit]
    articles = Article.objects.only("title", "body", "url").in_bulk(best)
    return [
        Hit(article.title, best_passage(article.body, asked.terms), article.url)
        for pk in best
        if (article := articles.get(pk))  # It may have been deleted just now.
    ]
