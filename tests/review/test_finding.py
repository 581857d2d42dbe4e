import re
from datetime import UTC, datetime
from uuid import UUID

import pytest
from django.http import QueryDict
from hypothesis import given
from hypothesis import strategies as st

from agents_app.runtime.values import Entry
from support.api import schemas, transcripts
from support.conversations.labels import add_tag
from support.conversations.models import Conversation, Customer
from support.conversations.revisions import correct_message, redact_message
from support.conversations.wishes import end_chat, rate, request_person
from support.review import search, sweeping, tokens
from support.review.actions import mark_reviewed
from support.review.filters import Filter
from support.review.sweeping import catch_up
from support.transcripts import list_pages
from tests.helpers.desk import browser_of, everything_stored

LIST = "/admin/conversations/conversation/"


def chosen(query="", **more):
    data = QueryDict(query, mutable=True)
    data.update(more)
    return Filter(data).selection().first(3)


def listed(page):
    return [UUID(pk) for pk in re.findall(r'data-conversation="(.*?)"', page.text)]


def test_r4_a_search_finds_words_parts_of_codes_and_customers(desk, write, monkeypatch):
    monkeypatch.setattr(search, "PROBED", 4)  # So that some are found before the index is asked, some after.
    monkeypatch.setattr(tokens, "MAX_TOKENS", 100)
    wei = Customer.objects.create(external_id="u-77215", name="王小明", email="Wei.Wang@example.cn")
    chinese = write("快递太慢了，订单 ＯＲＤ－２０２７－８８３１７ 还没到", "我要退货", customer=wei)
    english = write(
        "My PARCEL is late", Entry("agent", "It's <b>100%</b> refunded 🙂"), Entry("note", "Straße")
    )
    huge = write(" ".join(f"w{number}" for number in range(200)), *["filler"] * 200, "a needle")
    others = [write("late again") for _ in range(3)]
    catch_up()
    for typed, expected in {
        **dict.fromkeys(
            ("退货", "慢", "货", "8831", "rd-2027", "27-883", "#88317", "订单ord-2027"), (chinese,)
        ),
        **dict.fromkeys(("快递，退货", "小明", "7721", "wei.wang@example.cn", "王小明 没到"), (chinese,)),
        **dict.fromkeys(("parcel refund", "ｐａｒｃ", "“is late”", "it’s", "strasse", "🙂", "%"), (english,)),
        **dict.fromkeys(("货退", "到我", "2027-1", "parcel 退货", '"late is"', "arcel", "_", "':* | \\"), ()),
        "needle w199": (huge,),
        "late": others[::-1],
    }.items():
        assert chosen(q=typed) == list(expected), typed

    remy = browser_of(desk.remy)
    assert "－<mark>８８３１</mark>７" in remy.get(LIST, {"q": "8831"}).text
    assert "王<mark>小明</mark>" in remy.get(LIST, {"q": "小明"}).text
    assert f"{huge}/change/?page=2#e202" in remy.get(LIST, {"q": "needle"}).text
    page = remy.get(LIST, {"q": "parcel 100"}).text
    assert "My <mark>PARCEL</mark>" in page
    assert "&lt;b&gt;<mark>100</mark>" in page


@given(st.text("退货单a1-", min_size=1, max_size=30), st.data())
def test_any_part_of_chinese_or_of_a_code_has_its_tokens_in_the_index(text, data):
    text = re.sub(r"a+", r"\g<0>1", text)
    start = data.draw(st.integers(0, len(text) - 1))
    part, index = text[start : data.draw(st.integers(start + 1, len(text)))], tokens.index_tokens(text)
    assert all(f"'{token}" in index for token in tokens.query_tokens(part))


def test_r3_revised_text_stops_matching_without_a_sweep(desk, write):
    pk = write("My password is swordfish", Entry("note", "密码是芝麻"), "Call me Ishmael")
    catch_up()
    assert chosen(q="swordfish 芝麻 ishmael") == [pk]
    redact_message(pk, 1, by=desk.remy)
    assert chosen(q="swordfish") == []
    redact_message(pk, 2, by=desk.remy)
    assert chosen(q="芝麻") == []
    assert not re.search("swordfish|芝麻", everything_stored())
    correct_message(pk, 3, "Call me Ahab", by=desk.remy)
    assert (chosen(q="ishmael"), chosen(q="ahab")) == ([], [pk])
    desk.cleo.name = "Queequeg"
    desk.cleo.save()
    assert chosen(q="queequeg") == [pk]


def test_each_filter_selects_and_a_bad_one_is_refused_everywhere(desk, write):
    refunded = desk.request_refund(800)[0].id
    end_chat(refunded)
    rate(refunded, 5)
    add_tag(refunded, "VIP")
    old = write("Hi", Entry("guardrail", data={"rule": "R"}), Entry("agent", "No", data={"agent": "retired"}))
    request_person(old)
    Conversation.objects.filter(pk=old).update(created_at=datetime(2020, 1, 31, 23, 59, tzinfo=UTC))
    mark_reviewed(old, by=desk.remy)
    catch_up()
    for query in (
        *("from=2020-02-01", "team=shop&release=1", "agent=refunds", "route=triage → refunds", "tag=%23VIP"),
        *("outcome=agents", "guardrail=no", "refund=flagged", "refund=any", "rating=5", "reviewed=no"),
    ):
        assert chosen(query) == [refunded], query
    for query in (
        *("from=2020-01-31&to=2020-01-31", "agent=retired", "route=retired>(person)", "outcome=waiting"),
        *("guardrail=yes", "refund=none", "rating=none", "reviewed=yes", "reason=guardrail", "reason=any"),
    ):
        assert chosen(query) == [old], query
    assert chosen("route=refunds>triage") == chosen("rating=low") == chosen("tag=vip&guardrail=yes") == []

    remy, api = browser_of(desk.remy), desk.api("reviewer")
    for query, cause in {
        "from=31/01/2020": "as in 2026-12-31",
        "from=2021-01-01&to=2020-01-01": "after the last",
        "team=nope": "no such team",
        "route=triage,nope": "no agent “nope”",
        "release=2": "no such release",
        "tag=nope": "no such tag",
        "rating=6": "“6” is not one of low, 1",
        "rating=1&rating=": "only once",
        "ratting=1": "no filter “ratting”",
        "q=%00": "Null characters",
        f"after={UUID(int=1)}": "first page",
    }.items():
        page, (status, body) = remy.get(f"{LIST}?{query}"), api.get(f"/transcripts?{query}")
        assert (page.status_code, listed(page), status) == (400, [], 422), query
        assert cause in page.text
        assert cause in body["detail"]
    assert remy.get(f"{LIST}?q=&rating=5&team=").url == f"{LIST}?rating=5"


def test_pages_of_the_list_the_queue_and_the_api_hold_each_conversation_once(desk, write, monkeypatch):
    for module, name in ((list_pages, "PAGE_ROWS"), (schemas, "PAGE_SIZE"), (transcripts, "PAGE_SIZE")):
        monkeypatch.setattr(module, name, 2)
    flagged, ids = write("Hello", Entry("flag")), [write("Hello") for _ in range(4)]
    long_ago = datetime(2020, 1, 1, tzinfo=UTC)
    Conversation.objects.update(created_at=long_ago, updated_at=long_ago)
    remy, api = browser_of(desk.remy), desk.api("reviewer")
    with monkeypatch.context() as patch:
        patch.setattr(sweeping, "BATCH", 2)
        assert api.get("/transcripts")[0] == 503  # A program must not take a part for the whole.

    url, found = "/transcripts?q=hello", []
    while url:
        body = api.get(url)[1]
        url, found = body["next"], found + [UUID(row["id"]) for row in body["results"]]
    assert found == sorted([flagged, *ids], reverse=True)
    for path, expected in ((LIST, found), (f"{LIST}review/", [flagged, *sorted(ids, reverse=True)])):
        pages = [remy.get(path)]
        while following := pages[-1].context["next"]:
            pages.append(remy.get(path, {"after": following}))
        assert [pk for page in pages for pk in listed(page)] == expected
    assert "Promised transfer never came</span>" in pages[0].text


def test_the_api_gives_a_transcript_with_its_traces_to_staff_and_not_to_the_shop(desk):
    chat, _ = desk.request_refund(5)
    assert desk.api("shop").get(f"/transcripts/{chat.id}")[0] == 403
    api = desk.api("operator")
    assert api.get(f"/transcripts/{UUID(int=1)}")[0] == 404
    body = api.get(f"/transcripts/{chat.id}")[1]
    assert (body["customer"]["external_id"], body["releases"], body["refunds"]) == ("cleo", [1], ["paid"])
    assert [line["seq"] for line in body["events"]] == list(range(1, body["last_seq"] + 1))
    (turn,) = body["turns"]
    calls = [step for step in turn["steps"] if step["kind"] == "model"]
    assert (len(calls), sum(step["input_tokens"] for step in calls)) == (3, body["input_tokens"])


@pytest.mark.parametrize(("path", "queries"), [("?q=hello", 22), ("review/", 21)])
def test_a_list_costs_the_same_queries_however_long(
    desk, write, path, queries, django_assert_max_num_queries
):
    remy, counts = browser_of(desk.remy), set()
    for length in (2, 4):
        for _ in range(2):
            add_tag(write("Hello"), "vip")
        catch_up()
        with django_assert_max_num_queries(queries) as made:
            assert len(listed(remy.get(LIST + path))) == length
        counts.add(len(made))
    assert len(counts) == 1
