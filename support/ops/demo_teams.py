"""Give the demo every bundled team that it lacks, with the articles, cases and customers that show it off."""

from contextlib import suppress
from pathlib import Path

from django.db import transaction

from agents_app.definitions.actions import import_team, publish_team
from agents_app.definitions.models import Team
from agents_app.definitions.specs import has_unpublished_changes
from agents_app.spec.validation import InvalidTeam
from agents_app.spec.yaml_form import bundled_teams, load_team
from support.conversations.models import Customer
from support.evals.bundled import load_bundled_cases
from support.knowledge.actions import import_articles
from support.knowledge.models import Article
from support.knowledge.sources import sources_at

SHOP = "shop"
ARTICLES = Path(__file__).parent / "demo_articles"
PREMIUM_CUSTOMERS = ("demo-2", "demo-3")


def add_missing() -> None:
    teams = {team.slug: team for team in Team.objects.select_related("live_release")}
    # The shop first, since the oldest team is the default.
    for slug in sorted(bundled_teams(), key=lambda slug: slug != SHOP):
        if slug not in teams or (slug == SHOP and _is_as_first_published(teams[slug])):
            _add(slug, teams.get(slug))
    _add_cases(Team.objects.get(slug=SHOP))


def _add_cases(team: Team) -> None:
    """Only to a team with none, so that a deleted case stays deleted."""
    with suppress(InvalidTeam):  # Its draft is half written.
        if not team.cases.exists():
            load_bundled_cases(team, team.slug)


def _is_as_first_published(team: Team) -> bool:
    """Then nobody's edit is lost if a newer file replaces it."""
    return bool(team.live_release and team.live_release.number == 1) and not has_unpublished_changes(team)


@transaction.atomic
def _add(slug: str, earlier: Team | None) -> None:
    spec = load_team(bundled_teams()[slug].read_bytes())
    if earlier and earlier.live_release and earlier.live_release.digest == spec.digest:
        return
    team = import_team(spec)
    publish_team(team, by=None)
    if (ARTICLES / slug).is_dir() and not Article.objects.filter(team=team).exists():
        import_articles(sources_at(ARTICLES / slug), team)
    if slug == SHOP:
        untouched = Customer.objects.filter(external_id__in=PREMIUM_CUSTOMERS, context={})
        untouched.update(context={"tier": "premium"})
