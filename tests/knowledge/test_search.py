from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from hypothesis import given
from hypothesis import strategies as st

from agents_app.definitions.models import Team
from support.knowledge import shelf
from support.knowledge.models import Article
from support.knowledge.passages import MAX_PASSAGE_CHARACTERS, best_passage
from support.knowledge.search import Hit, search_articles
from support.knowledge.terms import terms

ARTICLES = {
    "Returns": "Send an item back within 30 days. We pay for shipping if it is faulty.",
    "Shipping": "Parcels leave within a day. A return label is in the box.",
    "Warranty": "Lamps are covered for two years, and so is the SKU42 bulb. See https://example.com/weather.",
    "退货政策": "签收后七天内可以无理由退货，运费由买家承担。",
    "发票": "下单时可以申请电子发票，会员可开专票。支持PayPal付款。",
}


@pytest.fixture
def find(team):
    for title, body in ARTICLES.items():
        Article.objects.create(title=title, body=body)
    return lambda query, **options: [hit.title for hit in search_articles(team.pk, query, **options)]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("returning", ["Returns", "Shipping"]),
        ("How do you ship?", ["Shipping", "Returns"]),
        ("is my lamp covered", ["Warranty"]),
        ("ＷＡＲ\u200bＲＡＮＴＹ", ["Warranty"]),
        ("sku42", ["Warranty"]),
        ("运费", ["退货政策"]),
        ("请问退货的运费谁出？", ["退货政策"]),
        ("怎么退", ["退货政策"]),
        ("会员", ["发票"]),
        ("能用paypal吗", ["发票"]),
    ],
)
def test_a_question_finds_its_articles_best_first(find, query, expected):
    assert find(query) == expected


@pytest.mark.parametrize(
    "query",
    ["", "?!", "can you do it", "weather", "how many days until the moon is full", "明天可以去爬山吗", "\0"],
)
def test_an_unrelated_question_finds_nothing(find, query):
    assert find(query) == []


def test_the_limit_keeps_the_best(find):
    assert find("shipping", limit=1) == ["Shipping"]


def test_a_lone_article_is_found_by_its_keywords(team):
    assert search_articles(team.pk, "money back") == []
    Article.objects.create(
        title="Refunds", body="In 5 days.", keywords="money back", url="https://a.example/"
    )
    assert search_articles(team.pk, "money back") == [Hit("Refunds", "In 5 days.", "https://a.example/")]


def test_a_team_never_finds_the_articles_of_another_even_a_deleted_one(find):
    other = Team.objects.create(name="Trade", slug="trade")
    Article.objects.create(title="Discounts", body="Half price.", team=other)
    assert [hit.title for hit in search_articles(other.pk, "discount warranty")] == ["Discounts", "Warranty"]
    assert find("discounts") == []
    other.delete()
    assert find("discounts") == []


def test_changes_show_at_the_next_search(find, team):
    warranty = Article.objects.filter(title="Warranty")
    assert find("lamps") == ["Warranty"]
    article = warranty.get()
    for word in ["chairs", "tables"] * 4:  # Often enough for the index to be made anew.
        article.body = word
        article.save(update_fields=["body"])
        assert (find("lamps"), find(word), find("运费")) == ([], ["Warranty"], ["退货政策"])
    warranty.update(is_hidden=True)
    assert find("tables") == []
    warranty.update(is_hidden=False, team=team)
    assert find("tables") == ["Warranty"]
    warranty.delete()
    assert find("tables") == []


def test_a_search_reads_only_what_changed(find, django_assert_num_queries, monkeypatch):
    find("lamps")
    with django_assert_num_queries(3):  # The team's stamps, the shared ones, and the hits.
        find("shipping")
    read = []
    monkeypatch.setattr(shelf, "weighted", lambda text, real=shelf.weighted: read.append(text) or real(text))
    added = Article.objects.create(title="Gifts", body="We wrap them.")
    with django_assert_num_queries(5):
        assert find("gift") == ["Gifts"]
    assert read == [added.terms]


@pytest.mark.django_db(transaction=True)
def test_threads_search_while_others_write(find):
    def write_and_find(number):
        try:
            Article.objects.create(title=f"model{number}", body="In stock.")
            return find(f"model{number}")
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(write_and_find, range(24))) == [[f"model{number}"] for number in range(24)]


PADDING = "Our parcels travel by road and arrive in good time. " * 8 + "\n\n"


def test_a_long_article_gives_the_section_that_answers(team):
    body = f"## Europe\n\n{PADDING * 9}## Canada\n\nCustoms fees are yours to pay.\n\n{PADDING * 9}"
    Article.objects.create(title="Parcels", body=body)
    [hit] = search_articles(team.pk, "customs fees for parcels")
    assert hit.text.startswith("## Canada\n\nCustoms fees are yours to pay.")
    assert hit.text.endswith("good time. …")


def test_a_passage_from_deep_in_a_section_keeps_its_heading():
    body = f"## Canada\n\n{PADDING * 9}Customs fees are yours."
    assert best_passage(body, terms("customs")) == "## Canada\n\n… Customs fees are yours."


def test_chinese_without_line_breaks_is_cut_at_sentences():
    passage = best_passage("包裹按时送达。" * 400 + "关税由买家承担。" + "包裹按时送达。" * 400, ["关税"])
    assert passage.startswith("… 包裹")
    assert "关税由买家承担。" in passage
    assert passage.endswith("。 …")


@given(st.lists(st.tuples(st.sampled_from(["x", "x ", "字。", "\n", " ", "\n# h\n"]), st.integers(1, 900))))
def test_a_passage_is_short_and_holds_the_match(runs):
    filler = "".join(text * times for text, times in runs[:6])
    passage = best_passage(f"{filler}\n\ncustoms\n\n{filler}", ["custom"])
    assert len(passage) <= MAX_PASSAGE_CHARACTERS
    assert "customs" in passage
