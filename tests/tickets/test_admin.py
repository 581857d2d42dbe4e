from django.contrib.auth.models import User

from support.tickets.actions import close_ticket
from tests.helpers.desk import browser_of

from .opening import add_ticket

LIST = "/admin/tickets/ticket/"


def test_the_list_is_searched_and_filtered(desk):
    exchange, address = add_ticket(desk, "换货 the boots", "urgent"), add_ticket(desk, "New address")
    close_ticket(address, "Told the carrier", by=desk.olga, seen_through=1)
    remy = browser_of(desk.remy)

    def found(**query):
        return list(remy.get(LIST, query).context["cl"].result_list)

    assert found(q="cleo") == [address, exchange]
    assert found(q="换货") == found(q=exchange.pk) == found(priority__exact="urgent") == [exchange]
    assert found(q="carrier") == found(is_done__exact=1) == [address]


def test_even_a_superuser_only_reads_and_is_sent_to_the_console(desk):
    ticket, root = add_ticket(desk, "<b>Exchange</b>"), browser_of(User.objects.create_superuser("root"))
    page = root.get(f"{LIST}{ticket.pk}/change/").text
    assert "&lt;b&gt;Exchange" in page
    assert f'href="/console/tickets/open/{ticket.pk}/"' in page
    for path in ("add", f"{ticket.pk}/change", f"{ticket.pk}/delete"):
        assert root.post(f"{LIST}{path}/").status_code == 403


def test_the_list_costs_the_same_queries_however_long(desk, django_assert_num_queries):
    remy = browser_of(desk.remy)
    for _ in range(3):
        close_ticket(add_ticket(desk, "Exchange"), "", by=desk.olga, seen_through=1)
        with django_assert_num_queries(7):
            assert "Exchange" in remy.get(LIST).text
