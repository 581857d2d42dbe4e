import pytest
from django.contrib.auth.models import Permission, User
from django.urls import reverse

from support.conversations.models import Customer
from support.orders.models import Order

from .files import orders_csv
from .pages import change_url, form_data

LIST = "admin:orders_order_changelist"


@pytest.fixture
def order(run_import):
    run_import(orders_csv({}))
    return Order.objects.get()


@pytest.mark.parametrize("count", [1, 20])
def test_the_list_shows_amounts_without_extra_queries(
    run_import, admin_client, django_assert_num_queries, count
):
    run_import(orders_csv(*({"customer_id": f"c{n}"} for n in range(count))))
    with django_assert_num_queries(6):  # Two to sign in, two counts, the rows, and the model provider.
        page = admin_client.get(reverse(LIST))
    assert page.text.count("$49.90") == count


@pytest.mark.parametrize("query", [{"q": "A-2"}, {"q": "nick"}, {"q": "1Z9"}, {"status__exact": "shipped"}])
def test_search_and_filter(run_import, admin_client, query):
    run_import(orders_csv({}, {"customer_id": "nick", "tracking_number": "1Z9", "status": "shipped"}))
    assert list(map(str, admin_client.get(reverse(LIST), query).context["cl"].result_list)) == ["A-2"]


def test_an_added_order_is_stored_in_minor_units_and_masked(order, admin_client):
    data = form_data(order, number="B-1", total="12.50", currency="eur", items="4111 1111 1111 1111")
    admin_client.post(reverse("admin:orders_order_add"), data)
    stored = Order.objects.values_list("total", "currency", "items").get(number="B-1")
    assert stored == (1250, "EUR", "[card ••••1111]")


def test_a_change_shows_decimals_and_keeps_the_number(order, admin_client):
    assert 'value="49.90"' in admin_client.get(change_url(order)).text
    admin_client.post(change_url(order), form_data(order, number="other", refunded="9.90"))
    assert Order.objects.values_list("number", "total", "refunded").get() == ("A-1", 4990, 990)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"total": "1.234"}, "at most 2 decimal places"),
        ({"refunded": "50"}, "$50.00 refunded of a total of $49.90"),
        ({"currency": "XYZ"}, "is not a currency code"),
    ],
)
def test_a_bad_value_is_explained(order, admin_client, change, expected):
    assert expected in admin_client.post(change_url(order), form_data(order, **change)).text


def test_a_visitor_cannot_be_given_an_order(order, admin_client):
    page = admin_client.post(change_url(order), form_data(order, customer=Customer.objects.create().pk))
    assert "An anonymous visitor cannot have orders" in page.text


def test_a_viewer_sees_amounts_and_not_minor_units(order, client):
    viewer = User.objects.create(username="viewer", is_staff=True)
    viewer.user_permissions.add(Permission.objects.get(codename="view_order"))
    client.force_login(viewer)
    page = client.get(change_url(order)).text
    assert "$49.90" in page
    assert ">4990<" not in page
