"""Someone at a browser, with an authenticator app."""

import base64
import hmac
import re
import time

from django.contrib.auth.models import Group, User
from django.test import Client

from support.accounts.models import AuditEntry

PASSWORD = "a long way round"


def person(name, *roles, **fields):
    user = User.objects.create_user(name, f"{name}@example.com", PASSWORD, **fields)
    user.groups.set(Group.objects.filter(name__in=roles))
    return user


def code_for(key, steps_ahead=0):
    """RFC 6238, written out so that the library is checked against it."""
    step = int(time.time() // 30) + steps_ahead
    digest = hmac.digest(base64.b32decode(key.replace(" ", "")), step.to_bytes(8), "sha1")
    start = digest[-1] & 15
    return f"{(int.from_bytes(digest[start : start + 4]) & 0x7FFFFFFF) % 10**6:06}"


def audited(prefix):
    entries = AuditEntry.objects.filter(action__startswith=prefix).order_by("pk")
    return list(entries.values_list("action", flat=True))


class Browser(Client):
    def __init__(self, address="192.0.2.1"):
        super().__init__(REMOTE_ADDR=address)

    def log_in(self, name, password=PASSWORD, door="/login/"):
        return self.post(door, {"username": name, "password": password})

    def enter(self, code):
        return self.post("/login/code/", {"code": code})

    def enrol(self, page="/account/second-factor/", **fields):
        """Return the app's key and the recovery codes."""
        key = "".join(self.get(page).context["key"])
        shown = self.post(page, {"new_code": code_for(key), "password": PASSWORD} | fields)
        return key, re.findall(r"\w{4}-\w{4}-\w{4}-\w{4}", shown.text)

    @property
    def is_in(self):
        return self.get("/account/").status_code == 200
