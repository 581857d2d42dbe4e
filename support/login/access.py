from django.contrib.auth.models import User

from support.accounts.models import ApiKey

MOST_NAMED = 50


def who_has_access() -> dict[str, str]:
    """The `accounts` and the `keys` that work, each as a list to read."""
    people = User.objects.filter(is_active=True, api_keys=None).order_by("username")
    keys = ApiKey.objects.filter(account__is_active=True).select_related("account").order_by("pk")
    return {
        "accounts": _listed([user.username for user in people[: MOST_NAMED + 1]]),
        "keys": _listed([f"{key.account.username} ({key})" for key in keys[: MOST_NAMED + 1]]),
    }


def _listed(names: list[str]) -> str:
    return ", ".join(names[:MOST_NAMED] + ["…"] * (len(names) > MOST_NAMED)) or "—"
