"""A result's stored words in the reader's language."""

from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from agents_app.guardrails.language import LANGUAGES

from .checks import unmet_checks
from .scores import ERROR
from .script import BLOCKED, PERSON, Script

DESTINATIONS = {
    PERSON: _("a person"),
    BLOCKED: pgettext_lazy("where a case ended", "(blocked)"),
    ERROR: pgettext_lazy("where a case ended", "(error)"),
}
REFUNDS = {
    "none": _("No refund is made"),
    "requested": _("A refund is made, automatic or flagged"),
    "automatic": _("A refund is approved automatically"),
    "flagged": _("A refund is flagged for a person"),
}
_EXPECTED = {
    "agent": _("Ends with %(value)s"),
    "path": _("Takes the path %(value)s"),
    "tools": _("Calls %(value)s"),
    "never_tools": _("Never calls %(value)s"),
    "says": _("Says “%(value)s”"),
    "never_says": _("Never says “%(value)s”"),
    "language": _("Replies in %(value)s"),
    "rubric": _("Meets the rubric: %(value)s"),
}


def destination_in_words(name: str) -> str:
    return str(DESTINATIONS.get(name, name))


def _value(about: str, value: str) -> str:
    if about == "language" and value in LANGUAGES:
        return gettext(LANGUAGES[value])
    return destination_in_words(value) if about == "agent" else value


def expected_in_words(about: str, value: str) -> str:
    if about == "blocked":
        return gettext("Is blocked") if value == "yes" else gettext("Is not blocked")
    return str(REFUNDS[value]) if about == "refund" else _EXPECTED[about] % {"value": _value(about, value)}


def got_in_words(about: str, value: str) -> str:
    """For a check that failed."""
    match about:
        case "blocked" if value:
            return gettext("The rule “%(rule)s” blocked it") % {"rule": value}
        case "blocked":
            return gettext("No rule blocked it")
        case "refund":
            return "; ".join(str(REFUNDS[outcome]) for outcome in value.split(", "))
        case "says":
            return gettext("The last reply does not say it")
        case "never_says":
            return gettext("A reply says it")
        case "tools" if not value:
            return gettext("It was not called")
        case "language" if not value:
            return gettext("No reply in that language")
    return _value(about, value)


def expectations_in_words(script: Script) -> list[str]:
    pairs = [(check.about, check.expected) for check in unmet_checks(script)]
    stated = [(about, value) for about, value in pairs if getattr(script, about) not in (None, "")]
    return [expected_in_words(about, value) for about, value in stated]
