import pytest

from tests.helpers.desk import browser_of
from tests.helpers.engine import team


class Studio:
    """Edda in the studio of a published team of Triage and Refunds."""

    def __init__(self, desk):
        self.team, self.browser = desk.run_team(team()), browser_of(desk.edda)

    def path(self, page=""):
        return f"/admin/studio/{self.team.pk}/{page}"

    def get(self, page=""):
        return self.browser.get(self.path(page))

    def post(self, page, *, seen_at=None, **data):
        """Look at the page, then send its form."""
        data.setdefault("reviewed", self.get(seen_at or page).context["reviewed"])
        return self.browser.post(self.path(page), data, follow=True)


@pytest.fixture
def studio(desk):
    return Studio(desk)
