import codecs
from dataclasses import replace
from datetime import date

import pytest
from django.core.management import CommandError

from support.knowledge import actions
from support.knowledge.entries import LAYOUT
from support.knowledge.models import Article
from support.knowledge.search import search_articles
from tests.orders.files import as_csv, as_xlsx

ROWS = [["Returns", 'Within 30 days; "unused".\n\n- boxed, please'], ["运费", "满99元包邮"]]


def stored(*fields):
    return [list(row) for row in Article.objects.order_by("title_key").values_list(*fields)]


@pytest.mark.parametrize(
    ("content", "title", "body"),
    [
        ("---\ntitle: No\n---\n# Other\nText", "No", "# Other\nText"),
        ("---\nlayout: page\n---\n\n# The **big** `one` #\n\nText", "The big one", "Text"),
        ("\ufeff# Returns\r\n\r\nOne\r\nTwo\r\n", "Returns", "One\nTwo"),
        ("Returns\n===\nText", "Returns", "Text"),
        ("Intro\n\n## Returns\nText", "Returns", "Intro\n\n## Returns\nText"),
        ("```\n# comment\n```", "gift cards", "```\n# comment\n```"),
        ("---\n\nText\n\n---\nMore", "gift cards", "---\n\nText\n\n---\nMore"),
    ],
)
def test_a_title_comes_from_front_matter_heading_or_file_name(run_import, content, title, body):
    run_import({"gift-cards.md": content})
    assert stored("title", "body") == [[title, body]]


def test_front_matter_gives_the_other_fields(run_import):
    run_import(
        {"a.md": "---\nkeywords: swap\ntags: [退货, 7]\nurl: https://a.example/\ndraft: true\n---\nText"}
    )
    assert stored("keywords", "url", "is_hidden") == [["swap, 退货, 7", "https://a.example/", True]]


def test_a_folder_gives_its_markdown_at_any_depth(run_import):
    run_import({"a.md": "A", "x/y/B.MD": "B", "x/logo.png": b"\xff", "._a.md": b"\xff", ".git/c.md": "C"})
    assert stored("title") == [["a"], ["B"]]


@pytest.mark.parametrize(
    "files",
    [
        {"a.csv": as_csv([["title", "body"], *ROWS])},
        {"a.csv": codecs.BOM_UTF8 + as_csv([["FAQ"], [], ["Question ", "ANSWER"], *ROWS, []], delimiter=";")},
        {"a.xlsx": as_xlsx([["标题", "内容"], *ROWS])},
    ],
)
def test_sheets_as_people_save_them(run_import, files):
    run_import(files)
    assert stored("title", "body") == ROWS


def test_a_second_import_updates_by_title_and_keeps_what_it_does_not_mention(run_import, team):
    run_import({"a.csv": "title,body\nReturns,Old\nGifts,Wrapped\n"})
    Article.objects.update(keywords="swap", url="https://a.example/")
    assert search_articles(team.pk, "fortnight") == []
    said = run_import({"b.csv": "title,body,owner\nRETURNS,A fortnight\nGifts,Wrapped\nTax,None\n"})
    assert said == "Articles: 1 added, 1 updated, 1 unchanged. Ignored unknown columns: “owner”."
    assert stored("title", "keywords") == [["Gifts", "swap"], ["RETURNS", "swap"], ["Tax", ""]]
    assert [hit.url for hit in search_articles(team.pk, "fortnight")] == ["https://a.example/"]


def test_a_team_has_titles_of_its_own(run_import, team):
    run_import({"a.md": "Shared"})
    run_import({"a.md": "Ours"}, "--team", "shop")
    assert sorted(stored("body", "team")) == [["Ours", team.pk], ["Shared", None]]
    with pytest.raises(CommandError, match=r"There is no team “shoe”\. Teams here: shop"):
        run_import({"a.md": "Ours"}, "--team", "shoe")


def test_an_import_takes_few_queries(run_import, django_assert_num_queries):
    with django_assert_num_queries(4):  # One read and one write, inside a savepoint.
        run_import({f"{number}.md": "Text" for number in range(50)})


REFUSED = {
    "x/b.md: The file is not UTF-8": {"a.md": "Fine", "x/b.md": "退货".encode("gbk")},
    "b.md: The title “same” is also that of a.md": {"a.md": "# Same\nA", "b.md": "# same\nB"},
    "a.md: body is empty": {"a.md": "# Title"},
    "a.md: body holds a null character": {"a.md": "Text".encode("utf-16-le")},
    "a.md: body has 100,001 characters, and may have 100,000": {"a.md": "x" * 100_001},
    "a.md: An article may have 100,000 characters": {"a.md": "x" * 500_001},
    "a.md: The front matter, between the --- lines, is not": {"a.md": "---\ntitle: A: b\n---\nText"},
    "a.md: In the front matter, title must be text": {"a.md": "---\ntitle: {en: A}\n---\nText"},
    "a.docx: Only .md, .csv and .xlsx": {"a.docx": "Text"},
    "holds no .md file": {"a.txt": "", "b.csv": ""},
    "a.csv: The header lacks body": {"a.csv": "title,notes\nA,B"},
    "a.csv: There is nothing below the header": {"a.csv": "title,body\n"},
    "as “title” and “Question”": {"a.csv": "title,Question,body\nA,B,C"},
    "a.csv, row 3: title is empty": {"a.csv": "title,body\nA,B\n,C"},
    "row 2: url “javascript:x()” is not valid": {"a.csv": "title,body,url\nA,B,javascript:x()"},
    "row 2: hidden “maybe” must be yes or no": {"a.csv": "title,body,hidden\nA,B,maybe"},
    "Fill it in, or leave this article out.\nThe rest was not checked": {
        "a.csv": "title,body\n" + "A,\n" * 99
    },
    "row 2: body “#N/A” is a spreadsheet error": {"a.xlsx": as_xlsx([["title", "body"], ["A", "#N/A"]])},
    "is stored as a number or a date": {"a.xlsx": as_xlsx([["title", "body"], ["A", date(2024, 3, 12)]])},
}


@pytest.mark.parametrize("expected", REFUSED)
def test_a_fault_is_placed_and_nothing_is_imported(run_import, expected):
    with pytest.raises(CommandError) as refused:
        run_import(REFUSED[expected])
    assert expected in str(refused.value)
    assert not Article.objects.exists()


@pytest.mark.parametrize(
    ("limit", "value", "files", "expected"),
    [
        ("sources.MAX_FILE_MIB", 0, {"a.md": "A"}, "is larger than 0 MiB"),
        ("sources.MAX_ARTICLES", 1, {"a.md": "A", "b.md": "B"}, "articles at most"),
        ("reading.LAYOUT", replace(LAYOUT, max_rows=1), {"a.csv": "title,body\nA,B\nC,D"}, "more than 1 art"),
    ],
)
def test_limits(run_import, monkeypatch, limit, value, files, expected):
    monkeypatch.setattr(f"support.knowledge.{limit}", value)
    with pytest.raises(CommandError, match=expected):
        run_import(files)


def test_a_title_taken_during_an_import_undoes_all_of_it(run_import, monkeypatch):
    def store_late(articles, store=actions._store):
        Article.objects.create(title="b", body="Theirs")
        store(articles)

    monkeypatch.setattr(actions, "BATCH", 1)
    monkeypatch.setattr(actions, "_store", store_late)
    with pytest.raises(CommandError, match="Import again"):
        run_import({"a.md": "Mine", "b.md": "Mine"})
    assert stored("body") == [["Theirs"]]
