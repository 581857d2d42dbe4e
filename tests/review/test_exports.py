import csv
import io
import json
from datetime import datetime
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command
from django.http import QueryDict
from openpyxl import load_workbook
from playwright.sync_api import expect

from agents_app.runtime.values import Entry
from support.accounts.models import AuditEntry
from support.conversations.revisions import redact_message
from support.review import downloads, exporting, selection, workbook
from support.review.filters import Filter
from support.review.models import Export
from tests.helpers.browser import assert_accessible, logged_in

AWKWARD = ["=HYPERLINK(1)", "我要退货，“很急”\n第二行", "\t@SUM(1)", "a\u2028b & <c>\x07"]


def test_r2_the_command_writes_chinese_and_no_formula_in_each_format(desk, write, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_ROWS", 4)
    monkeypatch.setattr(selection, "IDS_AT_ONCE", 1)
    write("Left out")
    long = write("退货" + "🙂" * 20_000, "swordfish")
    pk = write(*AWKWARD)
    redact_message(long, 2, by=desk.remy)

    def exported(name, *options):
        call_command("transcripts", "export", "--output", str(tmp_path / name), *options)
        return (tmp_path / name).read_bytes()

    text = exported("all.txt", "--format=jsonl", "--search=退货").decode()
    first, second = map(json.loads, text.splitlines())
    assert ([line["text"] for line in first["events"]], second["id"]) == (AWKWARD, str(long))
    assert "swordfish" not in text

    data = exported("one.csv", "--filter", "https://desk.example/admin/conversations/conversation/?q=很急")
    assert data.startswith(b"\xef\xbb\xbf")
    rows = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))
    assert [row["text"] for row in rows] == ["'=HYPERLINK(1)", AWKWARD[1], "'@SUM(1)", AWKWARD[3]]
    assert {(row["conversation_id"], row["customer_id"]) for row in rows} == {(str(pk), "cleo")}

    book = load_workbook(io.BytesIO(exported("all.xlsx", "--search=退货")))
    assert [(sheet["F1"].value, sheet.max_row) for sheet in book] == [("text", 4), ("text", 4), ("text", 2)]
    formula, chinese, cut = book["Sheet1"]["F2"], book["Sheet1"]["F3"], book["Sheet2"]["F3"].value
    assert (formula.value, formula.data_type, chinese.value) == (AWKWARD[0], "s", AWKWARD[1])
    assert abs(book["Sheet1"]["C2"].value - datetime.fromisoformat(rows[0]["at"][:19])).total_seconds() < 2
    assert cut.endswith("🙂… [cut]")
    assert len(cut.encode("utf-16-le")) // 2 <= 32_767

    for option, cause in {
        "--outcome=good": "outcome: “good” is not one of",
        "--team=": "it is empty",
        "--filter=https://desk.example/admin/": "no filter",
        "--format=xlsx": "ends in .csv",
    }.items():
        with pytest.raises(CommandError, match=cause):
            exported("one.csv", option)
    assert (tmp_path / "one.csv").read_bytes() == data
    audited = [entry.details for entry in AuditEntry.objects.filter(action="transcripts.exported")]
    assert len(audited) == 3
    assert {"format": "csv", "count": 1, "filter": {"q": "(a search)"}} in audited


def test_a_download_reads_as_it_goes_and_says_when_it_is_abandoned(desk, write, monkeypatch):
    monkeypatch.setattr(exporting, "SUMMARIES_AT_ONCE", 1)
    monkeypatch.setattr(exporting, "CHUNK_BYTES", 1)
    for _ in range(3):
        write("Hello")
    everything = Filter(QueryDict())
    export = downloads.prepare_export(everything, "jsonl", by=desk.remy)
    chunks = downloads.download(export, everything)
    next(chunks), next(chunks)
    chunks.close()
    assert Export.objects.values_list("state", "done", "total").get() == ("stopped", 1, 3)


@pytest.mark.usefixtures("desk_in_a_browser")
def test_a_reviewer_works_the_queue_then_searches_filters_and_exports(desk, write, open_page):
    write("东西坏了，我要退货", Entry("rating", data={"score": 1}))
    write("怎么退货？")
    page = logged_in(open_page, desk, desk.remy, "/admin/conversations/conversation/review/")
    expect(page.locator(".found li").first).to_contain_text("Low rating")
    page.get_by_role("button", name="Mark reviewed").first.click()
    expect(page.locator(".found li")).to_have_count(1)

    page.get_by_role("link", name="All conversations").click()
    page.get_by_label("Search transcripts").fill("退货")
    page.get_by_text("Filters").click()
    page.get_by_label("Reviewed").select_option("yes")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("mark")).to_have_text(["退货"])
    assert page.url.endswith("/?q=%E9%80%80%E8%B4%A7&reviewed=yes")
    assert_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="JSONL").click()
    assert json.loads(Path(download.value.path()).read_text())["reviewed_by"] == "remy"
    expect(page.get_by_text("1 conversation is exported")).to_be_visible()
    assert AuditEntry.objects.get(action="transcripts.exported").actor == desk.remy
