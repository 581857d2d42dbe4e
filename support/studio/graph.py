"""Lay a team out from left to right, by how many steps each agent is from the customer."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from unicodedata import east_asian_width

from django.utils.translation import gettext, pgettext

from agents_app.definitions.links import edit_url
from agents_app.definitions.models import Agent, Consultation, Handoff, Team
from agents_app.wording import listed

WIDTH, HEIGHT = 176, 56
COLUMN, ROW, MARGIN = 256, 84, 12
LANE = 7  # Keeps apart the two arrows of agents that hand to each other.
SHIFTS = (0, -14, 20)
START, PERSON = 0, -1


@dataclass
class Node:
    name: str
    caption: str
    kind: str
    url: str = ""
    column: int = 0
    y: int = 0

    @property
    def x(self) -> int:
        return MARGIN + self.column * COLUMN

    @property
    def label(self) -> str:
        return _fitted(self.name, 20)

    @property
    def short_caption(self) -> str:
        return _fitted(self.caption, 28)


@dataclass
class Arrow:
    source: int
    target: int
    kind: str
    title: str
    url: str
    path: str = ""


@dataclass
class Graph:
    nodes: list[Node]
    arrows: list[Arrow]
    width: int
    height: int


def team_graph(team: Team) -> Graph:
    arrows = list(_arrows(team))
    nodes = {START: Node(pgettext("studio", "A message"), gettext("from the customer"), "outside")}
    nodes |= {
        agent.pk: Node(agent.name, _caption(agent), "agent", edit_url(agent)) for agent in team.agents.all()
    }
    if any(arrow.target == PERSON for arrow in arrows):
        nodes[PERSON] = Node(pgettext("studio", "A person"), gettext("in the console"), "outside")
    columns = _columns(nodes, arrows)
    tallest = max(map(len, columns))
    for index, column in enumerate(columns):
        for row, node in enumerate(column):
            node.column, node.y = index, MARGIN + (tallest - len(column) + 2 * row) * ROW // 2
    floor = MARGIN + (tallest - 1) * ROW + HEIGHT
    dips = False
    drawn: Counter[tuple[int, int]] = Counter()
    for arrow in arrows:
        source, target = nodes[arrow.source], nodes[arrow.target]
        # Arrows between the same two boxes lie side by side, so that each can be clicked.
        shift = SHIFTS[drawn[arrow.source, arrow.target] % len(SHIFTS)]
        drawn[arrow.source, arrow.target] += 1
        arrow.path = _path(source, replace(target, y=target.y + shift), floor)
        dips |= abs(source.column - target.column) > 1
    return Graph(
        list(nodes.values()), arrows, MARGIN + len(columns) * COLUMN - 20, floor + MARGIN + 40 * dips
    )


def _arrows(team: Team) -> Iterator[Arrow]:
    if team.entry_agent_id:
        yield Arrow(
            START, team.entry_agent_id, "entry", gettext("The entry agent answers first"), edit_url(team)
        )
    for route in team.routes.all():
        yield Arrow(
            START,
            route.target_id or PERSON,
            "route",
            gettext("Routing rule: %(name)s") % {"name": route.name},
            edit_url(route),
        )
    for handoff in Handoff.objects.filter(source__team=team):
        kind = "conditional" if handoff.when else "handoff"
        title = handoff.description
        if handoff.when:
            title = gettext("Only when %(condition)s. %(description)s") % {
                "condition": handoff.when,
                "description": title,
            }
        yield Arrow(handoff.source_id, handoff.target_id, kind, title, edit_url(handoff))
    for edge in Consultation.objects.filter(source__team=team):
        yield Arrow(edge.source_id, edge.target_id, "consult", edge.description, edit_url(edge))


def _caption(agent: Agent) -> str:
    traits = [gettext("must hand off")] * agent.must_hand_off + [gettext("structured")] * bool(
        agent.output_schema
    )
    return listed([*traits, *agent.tools]) or gettext("no tools")


def _columns(nodes: dict[int, Node], arrows: list[Arrow]) -> list[list[Node]]:
    onward = defaultdict(list)
    for arrow in arrows:
        onward[arrow.source].append(arrow.target)
    columns, left, keys = [], dict(nodes), [START]
    while keys:
        columns.append([left.pop(key) for key in keys])
        keys = list(dict.fromkeys(target for key in keys for target in onward[key] if target in left))
    for node in left.values():
        node.kind = "agent unreachable"
    return [*columns, list(left.values())] if left else columns


def _path(source: Node, target: Node, floor: int) -> str:
    steps = target.column - source.column
    y1, y2 = source.y + HEIGHT // 2, target.y + HEIGHT // 2
    if abs(steps) > 1:  # Under the columns in between.
        x1, x2, dip = source.x + WIDTH // 2, target.x + WIDTH // 2, floor + 52
        return f"M{x1},{source.y + HEIGHT} C{x1},{dip} {x2},{dip} {x2},{target.y + HEIGHT}"
    if steps == 0:
        x, lane = source.x + WIDTH, 2 * LANE if y2 > y1 else LANE
        inward = lane if y2 > y1 else -lane
        bulge = x + min(96, 40 + abs(y2 - y1) // 3) - 3 * lane
        return f"M{x},{y1 + inward} C{bulge},{y1 + inward} {bulge},{y2 - inward} {x},{y2 - inward}"
    x1, x2 = (source.x + WIDTH, target.x) if steps > 0 else (source.x, target.x + WIDTH)
    y1, y2, middle = y1 - steps * LANE, y2 - steps * LANE, (x1 + x2) // 2
    return f"M{x1},{y1} C{middle},{y1} {middle},{y2} {x2},{y2}"


def _fitted(text: str, room: int) -> str:
    """SVG text does not wrap or clip."""
    for index, character in enumerate(text):
        room -= 2 if east_asian_width(character) in "WF" else 1
        if room < 0:
            return f"{text[: index - 1]}…"
    return text
