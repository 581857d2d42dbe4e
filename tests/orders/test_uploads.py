"""Importing in the admin. The tasks run on their own threads, as in an embedded install."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.utils import timezone
from playwright.sync_api import expect

from support.accounts.models import AuditEntry
from support.orders import attempts, storing, uploads
from support.orders.models import FilePart, Order, OrderImport
from tests.helpers.clients import fetch
from tests.helpers.desk import browser_of, settle, staff, sweep

from .files import orders_csv, shopify_csv

PAGE = "/admin/orders/order/import/"
TWO_ORDERS = orders_csv({}, {})


def member(name, *codenames):
    user = staff(name)
    user.user_permissions.set(Permission.objects.filter(codename__in=codenames))
    return user


@pytest.fixture
def ida(transactional_db):
    yield browser_of(member("Ida", "add_order", "change_order"))
    settle()


def upload(client, content=TWO_ORDERS):
    url = client.post(PAGE, {"file": SimpleUploadedFile("orders.csv", content)}).url
    settle()
    return url


def confirm(client, url):
    client.post(url, {"confirm": "1"})
    settle()
    return client.get(url).text


def let_time_pass():
    OrderImport.objects.update(due_at=timezone.now())
    sweep()
    settle()


def test_a_preview_stores_no_order_and_confirming_twice_imports_once(ida, monkeypatch):
    monkeypatch.setattr(uploads, "MIB", 50)  # So that the file is stored in several parts.
    url = upload(ida, orders_csv({"Gift": "yes"}, {}))
    preview = ida.get(url).text
    assert all(text in preview for text in ("plain layout", "$99.80", "A-2", "Gift"))
    assert (Order.objects.count(), FilePart.objects.count()) == (0, 4)
    assert all("orders.csv is imported" in confirm(ida, url) for _ in range(2))
    assert (Order.objects.count(), FilePart.objects.count()) == (2, 0)
    assert AuditEntry.objects.get(action="orders.imported").actor.username == "ida"


def test_a_faulty_file_is_explained_and_deleted(ida):
    url = upload(ida, orders_csv({}, {"status": "4111111111111111"}))
    assert "Row 3: status “[card ••••1111]” must be" in confirm(ida, url)
    assert (Order.objects.count(), FilePart.objects.count()) == (0, 0)


def test_the_import_checks_again_what_the_preview_passed(ida):
    url = upload(ida, shopify_csv({}, {}))
    confirm(ida, upload(ida, shopify_csv({"Name": "#2", "Created at": "2020-01-01"})))
    assert "Row 3: “#2” is already the number of another order" in confirm(ida, url)
    assert Order.objects.count() == 1


def test_a_discarded_or_abandoned_upload_is_deleted(ida):
    discarded, abandoned = upload(ida), upload(ida)
    assert "nothing was imported" in ida.post(discarded, {"discard": "1"}, follow=True).text
    sweep()
    settle()
    assert FilePart.objects.count() == 1
    let_time_pass()
    assert "no longer kept" in ida.post(abandoned, {"confirm": "1"}, follow=True).text
    assert (Order.objects.count(), FilePart.objects.count()) == (0, 0)


def test_the_sweeper_makes_up_for_a_lost_wake_up(ida, monkeypatch):
    url = upload(ida)
    with monkeypatch.context() as broken:
        broken.setattr(uploads, "wake", lambda task, key: None)
        assert "Importing orders.csv" in confirm(ida, url)
    ida.post(url, {"discard": "1"})  # Too late.
    sweep()
    sweep()
    settle()
    assert (Order.objects.count(), AuditEntry.objects.count()) == (2, 1)


@pytest.mark.parametrize(("deaths", "expected", "orders"), [(2, "is imported", 2), (3, "was interrupted", 0)])
def test_a_worker_that_dies_is_replaced_but_not_for_ever(ida, monkeypatch, deaths, expected, orders):
    url = upload(ida)
    with monkeypatch.context() as dying:
        dying.setattr(attempts.Attempt, "_imported", lambda *_: 1 / 0)
        confirm(ida, url)
        for _ in range(deaths - 1):
            let_time_pass()
    assert Order.objects.count() == 0
    let_time_pass()
    assert expected in ida.get(url).text
    assert (Order.objects.count(), FilePart.objects.count()) == (orders, 0)


def test_a_worker_that_lost_its_lease_stores_nothing(ida):
    upload(ida)
    OrderImport.objects.update(state="importing", attempts=1)
    stale = attempts.Attempt(OrderImport.objects.get())
    OrderImport.objects.update(attempts=2)
    with pytest.raises(attempts.Superseded):
        stale.run()
    assert (Order.objects.count(), FilePart.objects.count()) == (0, 1)


def test_progress_shows_while_the_transaction_is_open(ida, monkeypatch):
    url, write, seen = upload(ida), storing._write, []

    def look():
        seen.append((ida.get(f"{url}progress/").text.strip(), Order.objects.count()))
        connection.close()

    def watched(changes):
        write(changes)
        with ThreadPoolExecutor(1) as elsewhere:
            elsewhere.submit(look).result()

    for name, value in {"BATCH": 1, "PROGRESS_EVERY": 1, "_write": watched}.items():
        monkeypatch.setattr(storing, name, value)
    confirm(ida, url)
    assert seen == [("Starting…", 0), ("Wrote 1 of 2 orders…", 0)]


def test_it_takes_both_permissions_and_an_upload_is_its_senders(ida):
    url = upload(ida)
    for codename in ("add_order", "change_order"):
        client = browser_of(member(codename, codename, "view_order"))
        assert PAGE not in client.get("/admin/orders/order/").text
        assert {client.post(path).status_code for path in (PAGE, url, f"{url}progress/")} == {403}
    confirm(browser_of(member("Ivo", "add_order", "change_order")), url)
    assert OrderImport.objects.get().state == "ready"


def test_only_the_upload_page_takes_a_large_body_and_only_from_importers(ida, live_url, monkeypatch):
    def status(path, client):
        cookie = {"Cookie": f"sessionid={client.cookies['sessionid'].value}"} if client else {}
        return fetch(live_url + path, data=b" " * (5 * 2**19 + 1), headers=cookie)[0]

    reader = browser_of(member("Rita", "view_order"))
    assert [status(PAGE, None), status(PAGE, reader), status("/admin/", ida)] == [413] * 3
    assert status(PAGE, ida) == 403  # It got as far as the CSRF check.
    monkeypatch.setattr("support.ops.body_limit.MAX_UPLOAD_BYTES", 5 * 2**19)
    assert status(PAGE, ida) == 413


def test_a_file_just_over_the_limit_is_refused_on_the_form(ida, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_FILE_MIB", 0)
    assert (
        "Split it"
        in ida.post(PAGE, {"file": SimpleUploadedFile("a.csv", TWO_ORDERS)}).context["form"].errors["file"][0]
    )
    assert not OrderImport.objects.exists()


def test_from_the_list_to_the_result_in_a_browser(ida, live_url, tmp_path, request):
    page = request.getfixturevalue("open_page")(f"{live_url}/admin/login/")
    page.context.add_cookies(
        [{"name": "sessionid", "value": ida.cookies["sessionid"].value, "url": live_url}]
    )
    page.goto(f"{live_url}/admin/orders/order/")
    page.get_by_role("link", name="Import", exact=True).click()
    with (huge := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(51 * 2**20)
    page.get_by_label("File").set_input_files(huge)
    expect(page.get_by_role("alert")).to_contain_text("larger than 50 MiB")

    notes = [{"Notes": "x" * 100_000}] * 30  # More than any other request may hold.
    (export := tmp_path / "export.csv").write_bytes(shopify_csv({"Financial Status": "pending"}, *notes))
    page.get_by_label("File").set_input_files(export)
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("definition")).to_have_text(["30", "0", "0", "1"])
    page.get_by_role("button", name="Import").click()
    page.get_by_role("link", name="See the orders").click()
    expect(page.locator(".paginator")).to_contain_text("30 orders")
