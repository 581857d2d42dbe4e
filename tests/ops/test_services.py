import pytest
from django.core.exceptions import ImproperlyConfigured

from support.environment.services import read_services

SHOP = {"SHOP_REFUND_URL": "https://shop.example/refunds", "SHOP_REFUND_SECRET": "whsec_" + "A" * 43 + "="}


@pytest.fixture
def read(monkeypatch):
    def read(variables, demo=False):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return read_services(demo=demo)

    return read


@pytest.mark.parametrize(
    ("variables", "said"),
    [
        ({"REFUND_GATEWAY": "sandbox"}, "must be manual, stripe or shop"),
        ({"REFUND_GATEWAY": "stripe"}, "STRIPE_SECRET_KEY must be set"),
        ({"STRIPE_SECRET_KEY": "pk_live_1"}, "restricted"),
        ({"STRIPE_SECRET_KEY": "sk_1", "STRIPE_API_BASE": "http://example.com"}, "must use https"),
        (SHOP | {"SHOP_REFUND_URL": "http://shop.example/"}, "must use https"),
        *(
            (SHOP | {"SHOP_REFUND_SECRET": weak}, "openssl")
            for weak in ("", "whsec_c2hvcnQ=", "whsec_" + "-" * 40, "A" * 44)
        ),
        ({"GATEWAY_TIMEOUT": "0"}, "above 0"),
        ({"EMAIL_URL": "smtp://mail.example"}, "EMAIL_FROM"),
        ({"EMAIL_URL": "mail.example", "EMAIL_FROM": "a@example.com"}, "must look like"),
        ({"EMAIL_URL": "smtp://mail.example:x", "EMAIL_FROM": "a@example.com"}, "must look like"),
    ],
)
def test_a_wrong_variable_stops_the_start_and_is_named(read, variables, said):
    with pytest.raises(ImproperlyConfigured, match=said):
        read(variables)


def test_keys_alone_move_no_money_and_the_demo_ignores_them(read):
    assert read(SHOP).gateway == "manual"
    assert read({"REFUND_GATEWAY": "shop"}).gateway == "shop"
    demo = read({"EMAIL_URL": "smtp://mail.example", "EMAIL_FROM": "a@example.com"}, demo=True)
    assert (demo.gateway, demo.gateway_options, demo.mail_from) == ("sandbox", {}, "")


def test_a_mail_url_gives_tls_and_a_decoded_password(read):
    server = read(
        {"EMAIL_URL": "smtp+tls://me:p%40ss@mail.example:587", "EMAIL_FROM": "a@example.com"}
    ).mail_server
    assert (server["EMAIL_USE_TLS"], server["EMAIL_HOST_PASSWORD"], server["EMAIL_PORT"]) == (
        True,
        "p@ss",
        587,
    )
