from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from django.contrib.auth.backends import ModelBackend
from django.core.management import call_command
from django.db import connection
from django.db.models import F

from support.login.models import Attempt
from tests.helpers.desk import browser_of, everything_stored

from .people import Browser, audited, person


def statuses(browser, name, times, **options):
    return [browser.log_in(name, "wrong", **options).status_code for _ in range(times)]


def test_both_doors_share_a_limit_that_lapses_and_tells_nothing_of_who_exists(db):
    person("olga")
    stranger = Browser("2001:db8::1")
    for name in ("olga", "my password, in the wrong box"):
        assert statuses(stranger, name, 3) + statuses(stranger, name, 3, door="/admin/login/") == [
            *[200] * 5,
            429,
        ]
    refused = Browser("2001:db8::2").log_in("olga")  # The same /64, and the right password.
    assert (refused.status_code, "Try again in 15 min" in refused.text) == (429, True)
    assert 890 < int(refused["Retry-After"]) <= 900
    assert Browser("2001:db8:0:1::1").log_in("olga").url == "/console/"
    assert "wrong box" not in everything_stored()

    Attempt.objects.update(at=F("at") - timedelta(minutes=15))
    assert stranger.log_in("olga", door="/admin/login/?next=https://elsewhere.example/").url == "/admin/"
    assert audited("login") == ["login.locked", "login.locked", "login.succeeded", "login.succeeded"]


def test_many_addresses_get_thirty_guesses_and_cannot_lock_out_a_known_browser(db, admin_user):
    olga, _ = person("olga"), person("omar")
    own, omars = Browser(), Browser()
    own.log_in("olga")
    omars.log_in("omar")
    tried = [Browser(f"198.51.100.{number}").log_in("olga", "wrong").status_code for number in range(31)]
    assert tried == [*[200] * 30, 429]
    assert [each.log_in("olga").status_code for each in (own, omars, Browser())] == [302, 429, 429]
    assert statuses(own, "olga", 6) == [*[200] * 5, 429]  # A stolen browser gets no more than that.

    root, page = browser_of(admin_user), "/admin/login/account/"
    rows = root.get(page).context["cl"].result_list
    assert [row.username for row in rows if row.lock_out] == ["olga"]
    root.post(page, {"action": "unlock", "_selected_action": olga.pk})
    assert Browser().log_in("olga").status_code == 302
    assert audited("login.unlocked")


def test_one_address_gets_fifty_guesses_at_all_names_together(db):
    person("olga")
    stranger = Browser()
    Attempt.objects.bulk_create(Attempt(kind="password", account=n, network="192.0.2.1") for n in range(49))
    assert [stranger.log_in(name).status_code for name in ("ada", "olga")] == [200, 429]
    call_command("account", "unlock", "olga")
    assert stranger.log_in("olga").status_code == 302


def test_guesses_that_are_sent_at_once_get_no_further(transactional_db, monkeypatch):
    checked = []
    monkeypatch.setattr(ModelBackend, "authenticate", lambda *_: checked.append(1))

    def guess(_):
        try:
            return Browser().log_in("olga", "wrong").status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(guess, range(16)))
    assert answers.count(200) == len(checked) == Attempt.objects.count() <= 5
    assert set(answers) <= {200, 429}
