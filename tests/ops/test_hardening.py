"""Unsafe settings, the way to HTTPS, client addresses and sockets' origins."""

import json
import re

import httpx2
import pytest
from django.core.exceptions import ImproperlyConfigured
from django.test import Client
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from support.chat.models import ChatSettings
from support.conversations.models import Conversation
from support.conversations.tokens import socket_path
from support.core import limits
from support.environment.install import read_environment
from tests.console.feed import staff_socket
from tests.helpers.desk import browser_of
from tests.helpers.install import SECRET_KEY

from .production import ROOT, SERVICES

PRODUCTION = {
    "DATABASE_URL": "postgresql://switchboard:7f3a9c1e@postgres/switchboard",
    "REDIS_URL": "redis://:1e9c3a7f@redis/0",
    "SECRET_KEY": SECRET_KEY,
    "PUBLIC_URL": "https://Support.Example.com:443/",
}
UNSAFE = [
    *(("SECRET_KEY", key) for key in ("short", "changeme" * 8, f"django-insecure-{SECRET_KEY}")),
    *(("IDENTITY_SECRET", key) for key in ("short", SECRET_KEY)),
    ("SECRET_KEY_FALLBACKS", f"{SECRET_KEY},short"),
    ("DATABASE_URL", "postgresql://postgres:postgres@postgres/switchboard"),
    *(("REDIS_URL", url) for url in ("redis://redis/0", "redis://:Password@redis/0")),
    ("EMAIL_URL", "smtp://me:7f3a9c1e@mail.example.com"),
    *(("FORWARDED_ALLOW_IPS", proxies) for proxies in ("*", "10.0.0.1, ::/0", "nginx")),
]


@pytest.fixture
def read(monkeypatch):
    def read(variables):
        with monkeypatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(name, value)
            return read_environment()

    return read


def test_each_unsafe_setting_gets_one_line_that_does_not_quote_a_secret(read):
    assert read(PRODUCTION).public_url == "https://support.example.com"
    assert read(PRODUCTION | {"REDIS_URL": "rediss://localhost"}).redis_url.endswith(
        "?ssl_cert_reqs=required"
    )
    for name, value in UNSAFE:
        with pytest.raises(ImproperlyConfigured, match=rf"\A{name} .*\Z") as refusal:
            read(PRODUCTION | {name: value})
        assert not [secret for secret in (SECRET_KEY, "7f3a9c1e") if secret in str(refusal.value)]
    with pytest.raises(ImproperlyConfigured, match=r"\ASECRET_KEY .*\nREDIS_URL .*\Z"):
        read(PRODUCTION | {"SECRET_KEY": "short", "REDIS_URL": "redis://redis/0"})


def test_earlier_keys_are_the_listed_ones_and_the_homes_own(read, tmp_path):
    home, old = {"SWITCHBOARD_HOME": str(tmp_path)}, "k" * 40
    first = read(home)
    rotated = read(home | {"SECRET_KEY": SECRET_KEY, "SECRET_KEY_FALLBACKS": f" {old}, {SECRET_KEY},"})
    assert (first.secret_key_fallbacks, rotated.secret_key_fallbacks) == ([], [first.secret_key, old])
    assert read(PRODUCTION | home).secret_key_fallbacks == []


def client_at(address, url):
    transport = httpx2.HTTPTransport(local_address=address, verify=False)
    return httpx2.Client(base_url=url, transport=transport, trust_env=False)


def test_only_a_trusted_proxy_says_where_a_request_is_from(desk, settings, monkeypatch):
    monkeypatch.setattr(limits, "NEW_CHATS", limits.RateLimit("new-chats", 1))
    settings.PUBLIC_URL, settings.ALLOWED_HOSTS = "https://desk.example.com", ["*"]
    with client_at("127.0.0.1", desk.url) as proxy, client_at("127.0.0.2", desk.url) as stranger:

        def opens(client, *forwarded):
            sent = [
                client.post("/chat/frame/socket/", headers={"X-Forwarded-For": each}) for each in forwarded
            ]
            return [answer.status_code for answer in sent]

        assert opens(stranger, "192.0.2.1", "192.0.2.2") == [200, 429]
        assert opens(proxy, "192.0.2.1", "192.0.2.9, 192.0.2.1", "::ffff:192.0.2.1") == [200, 429, 429]
        assert opens(proxy, "2001:db8::1", "2001:db8::2", "2001:db8:0:1::1") == [200, 429, 200]

        public = {"Host": "desk.example.com"}
        secure = public | {"X-Forwarded-Proto": "https"}
        moved = proxy.post("/api/v1/orders?a=%2F", headers=public | {"X-Forwarded-Proto": "http"})
        assert moved.headers["Location"] == "https://desk.example.com/api/v1/orders?a=%2F"
        assert "(127.0.0.2) to FORWARDED_ALLOW_IPS" in stranger.get("/login/", headers=secure).text
        for headers in (secure, public | {"X-Forwarded-For": "192.0.2.1"}):
            assert proxy.get("/login/", headers=headers).headers["Strict-Transport-Security"]
        assert (stranger.get("/healthz", headers=public).status_code, moved.status_code) == (200, 308)
        assert stranger.get("/login/").headers["X-Frame-Options"] == "DENY"


def test_a_socket_opens_from_our_pages_and_the_customers_also_from_allowed_sites_and_programs(desk):
    ChatSettings.objects.create(pk=1, origins="https://shop.example")
    url = desk.url.replace("http", "ws") + socket_path(desk.chat().id)

    def first_frame(origin):
        with connect(url, origin=origin, proxy=None) as socket:
            frame = json.loads(socket.recv(10))
        return frame.get("code", frame["type"])

    assert set(map(first_frame, [None, desk.url, "https://shop.example", "capacitor://localhost"])) == {
        "status"
    }
    assert set(map(first_frame, ["http://shop.example", "http://127.0.0.1:1", "null"])) == {
        "forbidden_origin"
    }
    assert "X-Frame-Options" not in Client().get("/chat/frame/?origin=https://shop.example").headers
    with pytest.raises(InvalidStatus, match="403"):
        staff_socket(desk, browser_of(desk.olga), "ws/console", "https://shop.example").__enter__()


def test_a_frame_past_the_limit_closes_its_socket(desk):
    chat = desk.chat()
    with pytest.raises(ConnectionClosed, match="1009"):  # noqa: PT012 - Either step may be the one to find out.
        chat.send("x" * 2**21)
        chat.until("message")


def test_a_socket_whose_conversation_is_deleted_is_turned_away(desk):
    chat = desk.chat()
    chat.until("status")
    Conversation.objects.all().delete()
    chat.send("Hello?")
    chat.until("error", code="unauthorized")


def test_compose_passes_on_every_variable_in_the_manual_and_has_no_default_secret():
    table = (ROOT / "docs/running.md").read_text().split("## Settings")[1].split("\n#")[0]
    documented = set(re.findall(r"`([A-Z_]+)`", "".join(re.findall(r"^\|.*?\|", table, re.MULTILINE))))
    assert documented - SERVICES["worker"]["environment"].keys() == {"SWITCHBOARD_HOME"}
    defaults = re.findall(r"\$\{(\w+):-[^}]", (ROOT / "docker-compose.yml").read_text())
    assert defaults == ["PUBLIC_URL", "FORWARDED_ALLOW_IPS"]
