import gzip
import re
from itertools import product
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError

from support.chat import palette as shades
from support.chat.models import ChatSettings
from support.chat.origins import read_origins
from support.conversations.blocking import block
from support.conversations.models import Conversation
from support.conversations.tokens import token_for
from tests.helpers.admin import errors_of, submit
from tests.helpers.desk import browser_of


def test_origins_are_spelled_as_a_browser_spells_them():
    typed = (
        "HTTPS://Shop.Example.com:443/ shop.example.com/cart?x=1,\r\nlocalhost:3000\n\nhttp://商店.example:81"
    )
    assert read_origins(typed) == [
        "https://shop.example.com",
        "http://localhost:3000",
        "http://xn--czrs0t.example:81",
    ]


@pytest.mark.parametrize(
    "typed",
    ["*.a.com", "ftp://a.com", "a.com;script-src", "'self'", "me@a.com", "a.com:x", "a..com", "https://"],
)
def test_what_is_no_origin_is_refused(typed):
    with pytest.raises(ValidationError):
        read_origins(typed)


def test_any_colour_keeps_its_contrast_in_both_themes(settings):
    def colours(text):
        found = re.findall(r"#(\w+)", text)
        return [tuple(bytes.fromhex(each if len(each) == 6 else each * 2)) for each in found]

    assert shades._contrast((118,) * 3, shades.WHITE) == pytest.approx(4.54, abs=0.01)
    tokens = Path(settings.STATICFILES_DIRS[0], "switchboard", "tokens.css").read_text()
    greys = [colours(re.search(f"--{name}: (.*)", tokens)[1]) for name in ("page", "surface", "sunken")]
    for brand in product((0, 70, 119, 180, 255), repeat=3):
        made = {name: colours(value) for name, value in shades.palette(f"#{bytes(brand).hex()}").items()}
        pairs = [(made["--on-brand"][0], made[name][0]) for name in ("--brand", "--brand-pressed")]
        for behind in (*greys, made["--brand-wash"]):
            pairs += zip(made["--brand-ink"], behind, strict=True)
        assert min(shades._contrast(*pair) for pair in pairs) >= 4.5, brand


def test_a_superuser_sets_what_customers_see_and_where(desk, client):
    frame = "/chat/frame/?origin=https://shop.example"
    assert client.get(frame).status_code == 404
    assert browser_of(desk.edda).get("/admin/chat/chatsettings/").status_code == 403
    root = browser_of(User.objects.create_superuser("root"))
    guide = root.get("/admin/chat/chatsettings/", follow=True).text
    assert ('src="http://testserver/widget.js"' in guide, "IDENTITY_SECRET is not set" in guide) == (
        True,
        True,
    )
    row = ChatSettings.objects.get()
    refused = submit(root, row, colour="red", origins="*", questions="a\n" * 7)
    assert set(errors_of(refused)) == {"colour", "origins", "questions"}

    words = {"name": "<Fern>", "greeting_zh": "欢迎光临", "questions": "Hours?\r\n\r\n Returns? "}
    submit(root, row, colour="#ffd21f", origins="shop.example/", **words)
    english, chinese = client.get(frame), client.get(frame + "&language=zh-CN")
    assert ("<h1>&lt;Fern&gt;</h1>" in english.text, ">Returns?<" in english.text) == (True, True)
    assert ("欢迎光临" in chinese.text, "Returns?" in chinese.text) == (True, False)
    assert "frame-ancestors https://shop.example" in english["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in client.get("/chat/")["Content-Security-Policy"]
    assert "--on-brand: #000000" in client.get(re.search(r"/chat/theme/\w+\.css", english.text)[0]).text
    assert client.get("/chat/shop/").status_code == 404


def test_the_loader_is_under_15_kb_gzipped(db, client):
    sent = client.get("/widget.js", headers={"Accept-Encoding": "gzip"}).content
    assert (len(sent) < 15_000, b"attachShadow" in gzip.decompress(sent)) == (True, True)


def test_c9_a_guests_pass_opens_their_conversation_and_no_other(desk, client):
    def enter(**fields):
        return client.post("/chat/frame/socket/", fields)

    mine, other = enter().json(), enter().json()
    assert (enter(guest=mine["guest"]).json()["id"], list(client.cookies)) == (mine["id"], [])
    wrong = [mine["guest"].replace(mine["id"], other["id"]), other["id"], token_for(other["id"]), "\0"]
    assert [enter(guest=each).status_code for each in wrong] == [404] * 4
    assert client.post("/chat/frame/socket/", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 404
    block(Conversation.objects.get(pk=mine["id"]).customer, by=desk.olga, with_network=True)
    assert (enter().status_code, client.post("/chat/socket/").json()["code"]) == (403, "blocked")
