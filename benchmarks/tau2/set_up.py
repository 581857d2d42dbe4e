"""Add the shop's tools to the environment's install through the admin's form, with its defaults."""

import sys

from django.test.utils import setup_test_environment

from benchmarks.seed import Client, User
from tests.helpers.admin import errors_of, form_data

from .shop import ROUTES, as_typed_in_the_admin

ADD = "/admin/connectors/httptool/add/"

if __name__ == "__main__":
    setup_test_environment()
    client = Client()
    client.force_login(User.objects.create_superuser("admin"))
    for name in ROUTES:
        saved = client.post(ADD, form_data(client, ADD) | as_typed_in_the_admin(name, sys.argv[1]))
        assert saved.status_code == 302, errors_of(saved)
