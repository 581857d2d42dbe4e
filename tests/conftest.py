import pytest
from django.conf import settings as django_settings

from tests.helpers.services import Postgres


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
