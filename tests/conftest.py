import gc
import re
import shutil
import threading
from pathlib import Path
from unittest.mock import patch

import pytest
from aiosmtpd.controller import Controller
from django.conf import settings as django_settings
from django.core.cache import cache
from django.core.management.color import no_style
from django.db import connection
from django.test import TransactionTestCase
from django.utils import translation
from hypothesis import settings as hypothesis_settings
from playwright.sync_api import sync_playwright

from agents_app.definitions.models import Provider
from agents_app.runtime import failover, reply_stream
from agents_app.runtime.rehearsal import model as rehearsal_model
from support.accounts.sealing import unsealed
from support.environment.services import read_services
from support.ops import housekeeping, server
from tests.helpers.desk import Desk, settle
from tests.helpers.install import Install
from tests.helpers.mailbox import Mailbox
from tests.helpers.provider import FakeProvider
from tests.helpers.races import Race
from tests.helpers.services import Postgres, eventually, free_port

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")
# To a browser, these two are different sites.
_LOOPBACK = re.compile(r"(blob:)?http://(127\.0\.0\.1|localhost):")
# This replaces Playwright's own list. The first line spares each window a second of drawing its toolbar.
_UNWANTED = (
    "PreloadTopChromeWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,"
    "ThirdPartyStoragePartitioning,HttpsUpgrades,MediaRouter,OptimizationHints,PaintHolding,Translate,"
    "NetworkTimeServiceQuerying,AimEnabled,PreconnectToSearch,SkipListAccountsWithoutGaiaCookies,"
    "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable"
)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("fail_on_skip"):
        report.outcome, report.longrepr = "failed", f"Skipped, which is not allowed: {report.longrepr[2]}"
    return report


def pytest_addoption(parser):
    parser.addoption("--fail-on-skip", action="store_true", help="treat a skipped test as a failure")
    parser.addoption(
        "--recordings",
        type=Path,
        action="append",
        default=[],
        help="also replay the provider streams in this folder, laid out as tests/runtime/streams is",
    )


@pytest.fixture(scope="session")
def postgres():
    server = Postgres()
    yield server
    server.stop()


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request):
    database = django_settings.DATABASES["default"]
    if "postgresql" in database["ENGINE"]:
        database["PORT"] = request.getfixturevalue("postgres").port


@pytest.fixture(scope="session", autouse=True)
def _keep_roles_between_tests():
    """Django would empty these tables too, and take longer to refill them than most tests take."""

    def flush(test):
        kept = {"django_content_type", "auth_permission", "auth_group", "auth_group_permissions"}
        tables = set(connection.introspection.django_table_names()) - kept
        with unsealed():
            connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), sorted(tables)))

    with patch.object(TransactionTestCase, "_fixture_teardown", flush):
        yield


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setattr(failover, "BACKOFF_SECONDS", 0)
    monkeypatch.setattr(reply_stream, "PACE_SECONDS", 0)  # Every piece gets its own chance to leak.
    provider = FakeProvider()
    yield provider
    provider.stop()


@pytest.fixture(scope="session")
def live_url(django_db_setup, django_db_blocker):
    """The real server, on a thread. Tests sweep and beat by hand, so that they decide when."""
    housekeeping.INTERVAL_SECONDS = 3600
    listener, web = server.listen("127.0.0.1", 0), server.make_server()
    thread = threading.Thread(target=web.run, args=[[listener]], daemon=True)
    thread.start()
    eventually(lambda: web.started, 30)
    gc.freeze()
    yield server.address_of(listener)
    with django_db_blocker.unblock():  # It signs off in the database.
        web.should_exit = True
        thread.join()


@pytest.fixture
def desk(transactional_db, live_url, model, settings):
    settings.REFUND_GATEWAY = "sandbox"
    cache.clear()
    desk = Desk(live_url, model)
    yield desk
    desk.close()
    model.release_all()
    settle()


@pytest.fixture
def rehearsal(desk, settings, monkeypatch):
    """The desk with no provider, as the demo is."""
    Provider.objects.all().delete()
    settings.DEMO = True
    monkeypatch.setattr(rehearsal_model, "PAUSE_SECONDS", 0)
    return desk


@pytest.fixture
def install(tmp_path):
    install = Install(tmp_path)
    yield install
    install.stop()


@pytest.fixture
def open_page():
    """Each page is a browser of its own. A script error or a request to another host fails the test."""
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if chromium is None:
        pytest.skip("chromium is not installed")
    faults = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=[f"--disable-features={_UNWANTED}"]
        )

        def open_page(url, cookies=(), **options):
            context = browser.new_context(**{"locale": "en-US"} | options)
            context.add_cookies(list(cookies))
            page = context.new_page()
            page.on("pageerror", faults.append)
            page.on("console", lambda message: message.type == "error" and faults.append(message.text))
            page.on("request", lambda request: _LOOPBACK.match(request.url) or faults.append(request.url))
            page.goto(url)
            return page

        open_page.faults = faults  # A test that provokes one takes it out.
        yield open_page
        browser.close()
    assert faults == []


@pytest.fixture
def desk_in_a_browser(desk, open_page, monkeypatch):
    """Lets a test query the database while Playwright's event loop runs."""
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
    yield
    connection.close()  # That loop has been given one of its own.


@pytest.fixture(autouse=True)
def _english():
    yield
    translation.deactivate()  # Django's test client leaves a request's language active.


@pytest.fixture
def mailbox(settings, monkeypatch):
    server = Controller(Mailbox(), hostname="127.0.0.1", port=free_port())
    server.start()
    monkeypatch.setenv("EMAIL_URL", f"smtp://127.0.0.1:{server.port}")
    monkeypatch.setenv("EMAIL_FROM", "desk@example.com")
    services = read_services(demo=False)
    for name, value in (services.mail_server | {"DEFAULT_FROM_EMAIL": services.mail_from}).items():
        setattr(settings, name, value)
    settings.PUBLIC_URL = "https://desk.example.com"
    yield server.handler
    server.stop()


@pytest.fixture(params=["locked", "control"])
def run(request):
    return Race(request.param == "control")
