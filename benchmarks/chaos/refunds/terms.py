"""The shop's refund policy and its approvers. Amounts are in US cents."""

AUTOMATIC_UP_TO = 50_00
TWO_APPROVERS_ABOVE = 200_00
LARGEST_REQUEST = 500_00
ORDER_TOTAL = 20 * LARGEST_REQUEST
"""So large that the gateway would pay a refund again, and not hide it by refusing."""

PEOPLE = ("ada", "ben")
SERVICE_ACCOUNT = "the API key"


def dollars(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}"
