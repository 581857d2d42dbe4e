import logging

from django.core.mail import EmailMessage
from django.template.loader import render_to_string

logger = logging.getLogger(__name__)


def letter(to: str, subject: str, template: str, **context: object) -> EmailMessage:
    """In the language that is active. It is marked so that no out-of-office reply answers it."""
    body = render_to_string(f"mail/{template}.txt", context)
    return EmailMessage(
        " ".join(subject.split()), body, to=[to], headers={"Auto-Submitted": "auto-generated"}
    )


def was_sent(message: EmailMessage) -> bool:
    try:
        message.send()
    except (OSError, ValueError) as error:  # One wrong address must not stop the others.
        # The server's own words may quote the address.
        logger.warning("An e-mail was not sent: %s %s", type(error).__name__, getattr(error, "smtp_code", ""))
        return False
    return True
