import re

from django.contrib.auth.models import User

from support.accounts.actions import create_api_key
from support.login.models import Attempt
from support.login.throttle import account_key
from tests.helpers.desk import settle

from .people import PASSWORD, Browser, audited, person

NEW = {"new_password1": "quite another road", "new_password2": "quite another road"}


def test_an_operator_changes_their_password_and_is_logged_out_elsewhere(db):
    person("olga", "operator")
    own, elsewhere = Browser(), Browser()
    for each in (own, elsewhere):
        each.log_in("olga")
    weak = dict.fromkeys(NEW, "password") | {"old_password": PASSWORD}
    assert "too common" in own.post("/account/password/", weak).text
    assert own.post("/account/password/", NEW | {"old_password": PASSWORD}).url == "/account/"
    assert (own.is_in, elsewhere.is_in, audited("password")) == (True, False, ["password.changed"])
    guesses = [own.post("/account/password/", NEW | {"old_password": "wrong"}).status_code for _ in range(6)]
    assert guesses == [*[200] * 5, 429]
    own.post("/admin/password_change/", dict.fromkeys(NEW, PASSWORD) | {"old_password": NEW["new_password1"]})
    assert User.objects.get().check_password(NEW["new_password1"])


def test_a_mailed_link_works_once_ends_a_lock_out_and_leaves_the_second_factor(transactional_db, mailbox):
    person("olga")
    create_api_key("robot", ["shop"])
    User.objects.filter(username="robot").update(email="robot@example.com")
    (earlier := Browser()).log_in("olga")
    earlier.enrol()
    browser = Browser()
    answers = [
        [browser.post("/login/forgot/", {"email": email}, follow=True) for _ in range(4)]
        for email in ("OLGA@example.com", "nobody@example.com", "robot@example.com")
    ]
    for each in answers:
        assert [answer.status_code for answer in each] == [200, 200, 200, 429]
        assert "If an account has that address" in each[0].text
    settle()
    assert {to: len(letters) for to, letters in mailbox.letters.items()} == {"olga@example.com": 3}

    Attempt.objects.bulk_create(Attempt(kind="password", account=account_key("olga")) for _ in range(30))
    link = re.search(r"https://desk\.example\.com(\S+)", mailbox.letters["olga@example.com"][0])[1]
    page = browser.get(link).url
    assert "token" not in page
    for other in (page, link + "0", "/login/reset/unknown/?token=1"):
        assert "has expired" in Browser().post(other, NEW).text
    assert browser.post(page, NEW).url == "/login/"
    assert (browser.is_in, earlier.is_in, audited("password")) == (False, False, ["password.reset"])
    assert "has expired" in Browser().get(link).text
    assert browser.log_in("olga", NEW["new_password1"]).url.startswith("/login/code/")


def test_with_no_mail_the_page_says_whom_to_ask(db):
    assert "switchboard changepassword" in Browser().get("/login/forgot/").text
