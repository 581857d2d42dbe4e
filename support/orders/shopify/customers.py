from support.conversations.models import Customer

from ..entries import Entry


def match_customers(entries: list[Entry]) -> None:
    """Give each order the customer that it will have if it is new."""
    matches: dict[str, str | None] = dict.fromkeys(entry.order.email.lower() for entry in entries)
    shared = set()
    # One pass over all, since addresses have no index.
    known = Customer.objects.filter(external_id__gt="").exclude(email="")
    for email, external_id in known.values_list("email", "external_id").iterator():
        if (address := email.lower()) in matches:
            if matches[address]:
                shared.add(address)
            matches[address] = external_id
    for address, match in matches.items():
        if not match or address in shared:
            matches[address] = address
    for entry in entries:
        order = entry.order
        entry.order = order._replace(customer_id=matches[order.email.lower()] or f"shopify:{order.order_id}")
