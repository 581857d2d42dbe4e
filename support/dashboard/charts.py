"""Lay numbers out for the templates to draw. Lengths are in hundredths, so that a chart fits any width."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any


@dataclass
class Bar:
    label: Any
    value: float
    tone: str = ""
    note: str = ""
    url: str = ""
    length: float = 0


def bars(rows: Sequence[Bar]) -> Sequence[Bar]:
    """None at all if there is nothing to show."""
    longest = max((row.value for row in rows), default=0)
    for row in rows:
        row.length = 100 * row.value / longest if longest else 0
    return rows if longest else []


@dataclass(frozen=True)
class Block:
    tone: str
    value: float
    y: float
    height: float


@dataclass(frozen=True)
class Column:
    day: date
    x: float
    blocks: list[Block]


def columns(days: Mapping[date, Mapping[str, float]], top: float = 0) -> dict[str, Any]:
    """Each day's values, stacked from the first up."""
    top = top or _round_above(max(sum(values.values()) for values in days.values()))
    slot, laid_out = 100 / len(days), []
    for index, (day, values) in enumerate(days.items()):
        y, blocks = 100.0, []
        for tone, value in values.items():
            y -= (height := 100 * value / top)
            blocks.append(Block(tone, value, y, height))
        laid_out.append(Column(day, slot * (index + 0.12), blocks))
    return {"columns": laid_out, "width": slot * 0.76, "top": top, "middle": top / 2}


def _round_above(value: float) -> int:
    """Even, so that the line halfway up is at a whole number."""
    step = max(2, 10 ** (len(str(int(value))) - 1) // 5)
    return int(max(1, -(-value // step)) * step)


ROW, GAP, THICKEST = 20, 10, 170


@dataclass
class Stop:
    name: str
    total: int
    y: float
    height: float
    filled: float = 0

    @property
    def middle(self) -> float:
        return self.y + self.height / 2

    def take(self, thickness: float) -> float:
        self.filled += thickness
        return self.y + self.filled - thickness / 2


def flow(hops: Sequence[tuple[str, str, int]]) -> dict[str, Any]:
    """Those that hand off on the left, those that are handed to on the right. So a loop needs no bend."""
    if not hops:
        return {}
    scale = THICKEST / sum(count for *_, count in hops)
    sources = _stops([(source, count) for source, _, count in hops], scale)
    targets = _stops([(target, count) for _, target, count in hops], scale)
    bands = []
    for source, target, count in sorted(hops, key=lambda hop: (sources[hop[0]].y, targets[hop[1]].y)):
        thickness = count * scale
        start, end = sources[source].take(thickness), targets[target].take(thickness)
        path = _band(start, end, max(thickness, 1) / 2)
        bands.append({"source": source, "target": target, "count": count, "path": path})
    height = max(stop.y + max(stop.height, ROW) for stop in (*sources.values(), *targets.values()))
    return {
        "sources": sources.values(),
        "targets": targets.values(),
        "bands": bands,
        "height": round(height) + GAP,
    }


def _stops(counts: Sequence[tuple[str, int]], scale: float) -> dict[str, Stop]:
    totals: Counter[str] = Counter()
    for name, count in counts:
        totals[name] += count
    y, stops = float(GAP), {}
    for name, total in totals.most_common():
        stops[name] = Stop(name, total, y, max(total * scale, 1))
        y += max(total * scale, ROW) + GAP
    return stops


def _band(start: float, end: float, half: float) -> str:
    a, b, c, d = (f"{y:.1f}" for y in (start - half, end - half, end + half, start + half))
    return f"M0 {a}C50 {a} 50 {b} 100 {b}V{c}C50 {c} 50 {d} 0 {d}Z"
