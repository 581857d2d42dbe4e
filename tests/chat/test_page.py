from io import BytesIO
from pathlib import Path

from babel.messages.mofile import read_mo
from babel.messages.pofile import read_po
from django.test import Client
from django.utils.encoding import force_str

from agents_app.definitions.models import Provider, Team
from support.conversations.models import Conversation, Customer
from support.core import limits
from tests.helpers.provider import call


def test_a_visitor_is_anonymous_and_keeps_their_conversation(desk, model, client):
    assert "Li Na" not in client.get("/chat/").text
    assert Conversation.objects.count() == 0
    opened = client.post("/chat/socket/").json()
    assert opened["id"] == client.post("/chat/socket/").json()["id"]
    assert opened["id"] in client.get("/chat/").text

    Conversation.objects.update(agent="orders")
    model.will(call("get_order", order_id="ORD-1"), "Not found.")
    desk.connect(opened["id"]).ask("Show ORD-1")
    assert "email_needed" in model.sent()


def test_c9_anothers_conversation_is_as_unknown_as_one_that_does_not_exist(desk, client):
    client.post("/chat/socket/")
    ids = [Client().post("/chat/socket/").json()["id"], "00000000-0000-0000-0000-000000000000", "junk"]
    assert [client.post("/chat/socket/", {"conversation": each}).status_code for each in ids] == [404] * 3


def test_the_picker_exists_only_in_the_demo(desk, client, settings):
    assert "Cleo" not in client.get("/chat/?pick").text
    assert client.post(f"/chat/as/{desk.cleo.pk}/").status_code == 404
    settings.DEMO = True
    assert "Cleo" in client.get("/chat/").text
    assert "ORD-2" in client.post(f"/chat/as/{desk.cleo.pk}/", follow=True).text


def test_one_address_can_open_only_so_many_chats(desk):
    codes = [Client().post("/chat/socket/").status_code for _ in range(limits.NEW_CHATS.per_minute + 1)]
    assert codes[-2:] == [200, 429]
    assert Customer.objects.filter(external_id=None).count() == 30


def test_a_customer_is_promised_no_agent_that_cannot_answer_and_shown_no_command(desk, client):
    assert "team import" not in client.get("/chat/?team=gone").text
    assert client.get("/chat/").context["script"]["canAgentsAnswer"]
    Provider.objects.all().delete()
    assert not client.get("/chat/").context["script"]["canAgentsAnswer"]


def test_with_no_published_team_the_page_says_what_to_do(db, client):
    response = client.get("/chat/")
    assert (response.status_code, "team import shop --publish" in response.text) == (503, True)


def test_the_page_speaks_the_browsers_language(desk, client):
    assert "输入消息" in client.get("/chat/", headers={"Accept-Language": "zh-CN,zh;q=0.9"}).text


def wordings(catalogue):
    def first(text):
        return text if isinstance(text, str) else text[0]

    return {
        (force_str(each.context or ""), first(each.id)): first(each.string) for each in catalogue if each.id
    }


def test_the_compiled_translations_match_their_source(settings):
    folder = Path(settings.LOCALE_PATHS[0], "zh_Hans", "LC_MESSAGES")
    source, compiled = (
        wordings(read(BytesIO((folder / name).read_bytes())))
        for read, name in ((read_po, "django.po"), (read_mo, "django.mo"))
    )
    assert source == compiled


def test_a_teams_new_name_reaches_customers_only_once_it_is_published(desk, client):
    Team.objects.update(name="Work in progress")
    assert "<h1>Customer support</h1>" in client.get("/chat/").text
