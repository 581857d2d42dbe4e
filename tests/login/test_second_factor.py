import time
from datetime import timedelta
from uuid import uuid4

import pytest
from django.core.management import call_command
from django.db.models import F
from websockets.exceptions import ConnectionClosed

from support.core.sessions import user_of
from support.login import sessions
from support.login.models import Attempt
from tests.console.feed import feed, staff_socket
from tests.helpers.desk import everything_stored

from .people import PASSWORD, Browser, audited, code_for, person


@pytest.fixture(autouse=True)
def _within_one_step(monkeypatch):
    now = time.time()
    monkeypatch.setattr("django_otp.oath.time", lambda: now)
    monkeypatch.setattr("tests.login.people.time", type("Clock", (), {"time": lambda: now}))


def enrolled(name, **fields):
    user, browser = person(name, **fields), Browser()
    browser.log_in(name)
    return user, browser, *browser.enrol()


def halfway(name):
    browser = Browser()
    assert browser.log_in(name).url.startswith("/login/code/")
    return browser


def test_a_password_alone_opens_no_page_photo_upload_or_socket(desk, settings):
    _, _, key, _ = enrolled("ada", is_staff=True, is_superuser=True)
    browser = Browser()
    code_page = browser.log_in("ada", door="/admin/login/?next=/admin/auth/").url
    for path in ("/console/", "/admin/", f"/photos/{uuid4()}/", "/admin/orders/order/import/", "/account/"):
        assert "login/?next=" in browser.get(path).url
    assert browser.get("/login/second-factor/").url.startswith("/login/?")  # No way to set up another.
    assert user_of({"sessionid": browser.cookies["sessionid"].value}) is None  # As a large upload asks.
    for path in ("ws/console?page=/console/inbox/open/", f"ws/playground/{desk.team.pk}"):
        with staff_socket(desk, browser, path) as socket, pytest.raises(ConnectionClosed):
            socket.recv(10)
    assert browser.post(code_page, {"code": code_for(key, 1)}).url == "/admin/auth/"
    settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = "a new key", [settings.SECRET_KEY]
    with feed(desk, browser, "/console/inbox/open/") as socket:
        assert socket.recv(10)
    assert browser.is_in  # A socket that meets a rotated key does not take the session from its browser.


def test_each_code_works_once_and_none_can_be_read_from_the_database(db, settings):
    person("olga")
    own, elsewhere = Browser(), Browser()
    for each in (own, elsewhere):
        each.log_in("olga")
    assert own.enrol(password="wrong")[1] == own.enrol(new_code="12345")[1] == []
    seen_elsewhere = "".join(elsewhere.get("/account/second-factor/").context["key"])
    key, recovery = own.enrol()
    assert (len(set(recovery)), own.is_in, elsewhere.is_in) == (10, True, False)
    assert key != seen_elsewhere
    stored = everything_stored() + str(dict(own.session))
    assert not [secret for secret in (key, recovery[0], recovery[0].replace("-", "")) if secret in stored]

    full_width = code_for(key, 1).translate({48 + digit: 0xFF10 + digit for digit in range(10)})
    typed = [code_for(key), code_for(key, 2), full_width, code_for(key, 1), recovery[0].upper(), recovery[0]]
    assert [halfway("olga").enter(code).status_code for code in typed] == [200, 200, 302, 200, 302, 200]

    settings.SECRET_KEY = "another key, and no fallback"
    assert "Use a recovery code" in halfway("olga").enter("123456").text
    assert halfway("olga").enter(recovery[1]).status_code == 302


def test_codes_are_limited_from_anywhere_and_the_wait_for_one_ends(db, monkeypatch):
    olga, _, key, _ = enrolled("olga")
    for _ in range(4):
        browser = halfway("olga")
        assert [browser.enter("wrong").status_code for _ in range(6)] == [*[200] * 5, 429]
        Attempt.objects.update(at=F("at") - timedelta(hours=1))
    assert halfway("olga").enter(code_for(key, 1)).status_code == 429  # Twenty in a day.

    call_command("account", "unlock", "olga")
    before_the_change = halfway("olga")
    olga.set_password(PASSWORD)
    olga.save()
    monkeypatch.setattr(sessions, "HALFWAY_SECONDS", 0)
    for browser in (before_the_change, halfway("olga")):
        assert browser.enter(code_for(key, 1)).url.startswith("/login/?")


def test_changing_a_factor_takes_the_password_and_a_code(db):
    _, browser, _, first = enrolled("olga")
    proof = {"password": PASSWORD, "code": "wrong"}
    for page in ("off", "codes"):
        assert "That code is wrong" in browser.post(f"/account/second-factor/{page}/", proof).text
    assert browser.enrol(code="wrong")[1] == []
    second = browser.post("/account/second-factor/codes/", proof | {"code": first[0]}).context["codes"]
    assert halfway("olga").enter(first[1]).status_code == 200
    key, _ = browser.enrol(code=second[0])
    browser.post("/account/second-factor/off/", proof | {"code": code_for(key, 1)})
    assert Browser().log_in("olga").url == "/console/"
    changes = [action.split(".")[1] for action in audited("second_factor") if "used" not in action]
    assert changes == ["enrolled", "codes_renewed", "replaced", "removed"]


def test_an_administrator_requires_it_of_everyone_and_resets_a_lost_one(db):
    olga, _ = person("olga"), person("ada", is_staff=True, is_superuser=True)
    root, browser, page = Browser(), Browser(), "/admin/login/loginsettings/"
    root.log_in("ada")
    browser.log_in("olga")
    page = root.get(page).url
    assert "Set up your own" in root.post(page, {"requires_second_factor": "on"}).text
    root.enrol()
    root.post(page, {"requires_second_factor": "on"})
    assert (root.is_in, browser.is_in) == (True, False)

    assert browser.log_in("olga").url.startswith("/login/second-factor/")
    assert not browser.is_in
    _, recovery = browser.enrol("/login/second-factor/")
    refused = browser.post("/account/second-factor/off/", {"password": PASSWORD, "code": recovery[0]})
    assert "requires a second factor" in refused.text

    root.post("/admin/login/account/", {"action": "reset_factor", "_selected_action": olga.pk})
    assert not browser.is_in
    assert browser.log_in("olga").url.startswith("/login/second-factor/")
    call_command("account", "reset-factor", "ada")
    assert (root.is_in, len(audited("second_factor.reset")), len(audited("login_settings"))) == (False, 2, 1)
