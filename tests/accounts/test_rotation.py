import pytest
from django.core.management import CommandError, call_command

from agents_app.definitions.models import Provider
from agents_app.definitions.secrets import decrypt, encrypt, secret_fields
from support.connectors.models import HttpTool
from support.login.models import SecondFactor
from support.webhooks.models import Endpoint
from tests.helpers.desk import everything_stored


def stored_secrets():
    return [
        each for field in secret_fields() for each in field.model.objects.values_list(field.name, flat=True)
    ]


def test_every_secret_moves_to_the_new_key_and_one_that_no_key_opens_is_named(desk, model, settings):
    Provider.objects.update(encrypted_key=encrypt("hush-1"))
    HttpTool.objects.create(name="track", url=desk.url, encrypted_headers=encrypt("hush-2"))
    Endpoint.objects.create(
        name="Shop", url=desk.url, is_paused=True, secret=encrypt("hush-3"), previous_secret=encrypt("hush-4")
    )
    SecondFactor.objects.create(user=desk.olga, seed=encrypt("hush-5"), last_step=0)
    old, before = settings.SECRET_KEY, stored_secrets()
    assert len(before) == len(secret_fields()), "Store one of each kind here"

    settings.SECRET_KEY = "a new key, " * 5
    with pytest.raises(CommandError, match=r"No key opens the secrets of provider \d+, second factor"):
        call_command("secrets", "rotate")
    assert stored_secrets() == before

    settings.SECRET_KEY_FALLBACKS = [old]
    call_command("secrets", "rotate")
    settings.SECRET_KEY_FALLBACKS = []
    assert sorted(map(decrypt, stored_secrets())) == [f"hush-{number}" for number in range(1, 6)]
    assert "hush" not in everything_stored()
    model.will("Hello.")
    desk.chat().ask("Hi")
    assert model.authorizations == ["Bearer hush-1"]
