"""The admin as a Chinese browser gets it. What is stored, or read by models and programs, stays English."""

import html
import json

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import translation
from websockets.sync.client import connect

from agents_app.definitions.actions import import_team
from agents_app.definitions.admin.forms import AgentForm
from agents_app.spec.diff import changes_between
from support.accounts.models import AuditEntry
from support.studio.places import PLACES
from tests.helpers.admin import errors_of, submit
from tests.helpers.desk import SHOP, browser_of, settle
from tests.helpers.engine import team
from tests.orders.files import orders_csv


@pytest.fixture
def browser(desk):
    browser = browser_of(User.objects.create_superuser("boss"))
    browser.defaults["HTTP_ACCEPT_LANGUAGE"] = "zh-CN"
    return browser


def text_of(response):
    return html.unescape(response.content.decode())


def test_a_transcript_and_its_trace_are_in_the_readers_language(desk, browser):
    chat, _ = desk.request_refund(100)
    page = text_of(browser.get(f"/admin/conversations/conversation/{chat.id}/change/"))
    for words in ("模型调用", "调用了 request_refund", "（检查消息 1）： 通过", "发布版本 1"):
        assert words in page


def test_an_edit_is_stored_in_english_and_shown_in_either_language(desk, browser):
    agent = desk.team.agents.get(slug="triage")
    assert errors_of(submit(browser, agent, instructions="{{ context.x }}"))["instructions"].startswith(
        "无法填入"
    )
    submit(browser, agent, name="前台")
    edit = desk.team.edits.latest("pk")
    assert (edit.how, edit.changes[0]["place"]) == ("Saved in the admin", "Name")

    history = f"/admin/studio/{desk.team.pk}/history/"
    page = text_of(browser.get(history))
    assert "boss 在管理后台保存了改动" in page
    assert "· 名称" in page
    page = text_of(browser.post("/language/", {"language": "en", "next": history}, follow=True))
    assert "Saved in the admin by boss" in page


def test_every_place_in_a_diff_and_every_tool_has_a_translation(db):
    places = {change.place for change in changes_between(None, SHOP)}
    with translation.override("zh-hans"):
        assert [place for place in places if PLACES.translate(place) == place] == []
        assert PLACES.translate("Guardrail rule “a > b” > Reply") == "防护规则“a > b” > 预设回复"
        assert [name for name, caption in AgentForm.ticks(None)["tools"] if caption[-1].isascii()] == []


def test_a_team_file_is_refused_in_chinese(browser):
    file = SimpleUploadedFile("team.yaml", b"slug: Shop\nname: Shop\nentry: a\nformat: 2\n")
    page = text_of(browser.post("/admin/studio/import/", {"file": file}))
    assert "第 1 行：slug：须以字母开头" in page
    assert "第 4 行：format：此值应小于或等于 1。" in page


def test_an_import_answers_in_the_uploaders_language_and_is_logged_in_english(browser):
    def upload(content):
        address = browser.post(
            "/admin/orders/order/import/", {"file": SimpleUploadedFile("o.csv", content)}
        ).url
        settle()
        return address

    assert "第 2 行：total “abc” 不是金额。" in text_of(browser.get(upload(orders_csv({"total": "abc"}))))
    address = upload(orders_csv({}))
    assert "2024年3月25日 14:30 UTC" in text_of(browser.get(address))
    browser.post(address, {"confirm": "1"})
    settle()
    assert AuditEntry.objects.get(action="orders.imported").details["orders"] == "1 created, 0 updated"


def test_the_playground_speaks_the_pages_language_and_the_model_reads_english(desk, model, browser):
    fields = [{"name": "seats", "type": "number", "set_by": ["model"]}]
    draft = import_team(team(context=fields, triage={"tools": ["set_context"]}))
    path = f"/ws/playground/{draft.pk}?language=zh-hans"
    assert path in text_of(browser.get(f"/admin/studio/{draft.pk}/playground/"))
    cookie = {"Cookie": f"sessionid={browser.cookies['sessionid'].value}"}
    url = desk.url.replace("http", "ws") + path
    with connect(url, proxy=None, origin=desk.url, additional_headers=cookie) as socket:

        def until_ready():
            seen = ""
            while 'id="send"' not in seen:
                seen += socket.recv(10)
            return seen

        until_ready()
        model.will("Hello.")
        socket.send(json.dumps({"text": "Hi"}))
        seen = until_ready()
        assert "模型的完整输入" in seen
        assert "(a number)" in seen

        draft.agents.all().delete()
        socket.send(json.dumps({"text": "Hi"}))
        assert "请先为团队添加一个 AI 客服。" in until_ready()
