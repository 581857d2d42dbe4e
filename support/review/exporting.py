"""A selection as the bytes of a file. Nothing is stored, so no export keeps what is later redacted."""

import json
from collections.abc import Callable, Generator, Iterable, Iterator
from datetime import datetime
from io import StringIO
from itertools import islice

from defusedcsv import csv
from django.contrib.auth.models import User
from pydantic_core import to_json

from agents_app.runtime.values import Kind
from support.accounts.actions import audit
from support.core.spreadsheets import CONTENT_TYPES as SHEET_TYPES

from .filters import Filter
from .models import Export
from .records import Record, summary_records, with_events, with_turns, with_verdicts
from .selection import Selection
from .sweeping import batches
from .workbook import CHUNK_BYTES, Value, stream_workbook

CONTENT_TYPES = {"jsonl": "application/jsonl; charset=utf-8", **SHEET_TYPES}
COLUMNS = {
    **{"conversation_id": 38, "seq": 6, "at": 20, "kind": 12, "author": 14, "text": 80, "details": 30},
    **{"team": 12, "customer_id": 16, "customer_name": 16, "outcome": 12, "route": 24, "rating": 8},
    **{"tags": 14, "reasons": 14},
}
"""With their widths."""
SUMMARIES_AT_ONCE = 250


def audit_export(export: Export, chosen: Filter, *, by: User | None) -> None:
    """That there was a search, but not its words, which may be a customer's."""
    given = chosen.given | ({"q": "(a search)"} if "q" in chosen.given else {})
    audit("transcripts.exported", export, actor=by, format=export.format, count=export.total, filter=given)


def export_chunks(selection: Selection, form: str, progress: Callable[[int], object]) -> Generator[bytes]:
    """`progress` is told how many conversations have been written. No query stays open between chunks."""
    records = _records(selection, progress, has_turns=form == "jsonl")
    if form == "xlsx":
        yield from stream_workbook(COLUMNS, _rows(records))
    else:
        yield from _jsonl(records) if form == "jsonl" else _csv(_rows(records))


def _records(selection: Selection, progress: Callable[[int], object], *, has_turns: bool) -> Iterator[Record]:
    ids, done = iter(selection), 0
    while some := list(islice(ids, SUMMARIES_AT_ONCE)):
        summaries = {record["id"]: record for record in summary_records(some)}
        for batch in batches({pk: record["last_seq"] for pk, record in summaries.items()}, len(some)):
            records = with_verdicts(with_events([summaries[pk] for pk in batch]))
            yield from with_turns(records) if has_turns else records
            progress(done := done + len(batch))


def _jsonl(records: Iterable[Record]) -> Iterator[bytes]:
    chunk = bytearray()
    for record in records:
        chunk += to_json(record) + b"\n"
        if len(chunk) >= 4 * CHUNK_BYTES:
            yield _on_one_line(chunk)
            chunk.clear()
    yield _on_one_line(chunk)


def _on_one_line(chunk: bytearray) -> bytes:
    """Some readers also end a line at these, which JSON leaves as they are."""
    for mark in "\x85\u2028\u2029":
        chunk = chunk.replace(mark.encode(), json.dumps(mark)[1:-1].encode())
    return bytes(chunk)


def _rows(records: Iterable[Record]) -> Iterator[list[Value]]:
    for record in records:
        pk, customer = str(record["id"]), record["customer"]
        about = [record["team"], customer["external_id"], customer["name"].strip(), record["outcome"]]
        about += [">".join(record["route"]), record["rating"]]
        about += [", ".join(record["tags"]), ", ".join(record["reasons"])]
        for line in [*record["events"], *map(_as_line, record["verdicts"])]:
            if line["kind"] != Kind.TURN_END:
                details = to_json(line["data"]).decode() if line["data"] else ""
                # A spreadsheet may skip white space, and then find a formula.
                author, text = line["author"].strip(), line["text"].strip()
                yield [pk, line["seq"], line["at"], line["kind"], author, text, details, *about]


def _as_line(verdict: Record) -> Record:
    data = {name: verdict[name] for name in ("is_good", "right_agent")}
    return verdict | {"kind": "verdict", "author": verdict["by"], "text": verdict["reason"], "data": data}


def _csv(rows: Iterable[list[Value]]) -> Iterator[bytes]:
    text = StringIO()
    text.write("\ufeff")  # Without the mark, Excel garbles Chinese.
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    for row in rows:
        writer.writerow([c.isoformat(timespec="seconds") if isinstance(c, datetime) else c for c in row])
        if text.tell() >= 4 * CHUNK_BYTES:
            yield text.getvalue().encode()
            text.seek(0)
            text.truncate()
    yield text.getvalue().encode()
