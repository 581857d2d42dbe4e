"""The retail tools as a shop's REST API, and a shop that answers what the recording did."""

import json
import re
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.helpers.back_end import BackEnd, Received, Says

KEY = "Bearer tau2-loopback-key"
CUSTOMER = "user_id"
"""The recorded models pass it as an argument. Here the desk fills it in, from the conversation."""
_ADDRESS = "address1 address2 city state country zip"
_SWAP = "item_ids new_item_ids payment_method_id"
# Each tool's method, path and other arguments.
ROUTES = {
    "find_user_id_by_email": ("GET", "/users/by-email", "email"),
    "find_user_id_by_name_zip": ("GET", "/users/by-name", "first_name last_name zip"),
    "get_user_details": ("GET", "/users/{user_id}/details", ""),
    "get_order_details": ("GET", "/orders/{order_id}", ""),
    "get_product_details": ("GET", "/products/{product_id}", ""),
    "list_all_product_types": ("GET", "/products", ""),
    "cancel_pending_order": ("POST", "/orders/{order_id}/cancellation", "reason"),
    "exchange_delivered_order_items": ("POST", "/orders/{order_id}/exchanges", _SWAP),
    "return_delivered_order_items": ("POST", "/orders/{order_id}/returns", "item_ids payment_method_id"),
    "modify_pending_order_items": ("PATCH", "/orders/{order_id}/items", _SWAP),
    "modify_pending_order_address": ("PUT", "/orders/{order_id}/address", _ADDRESS),
    "modify_pending_order_payment": ("PUT", "/orders/{order_id}/payment", "payment_method_id"),
    "modify_user_address": ("PUT", "/users/{user_id}/address", _ADDRESS),
    "transfer_to_human_agents": ("POST", "/transfers", "summary"),
}
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


def is_change(name: str) -> bool:
    return ROUTES[name][0] != "GET"


def as_typed_in_the_admin(name: str, shop_url: str) -> dict[str, str]:
    method, path, others = ROUTES[name]
    path = path.replace(f"{{{CUSTOMER}}}", "{customer.id}")
    names, text = [*_PLACEHOLDER.findall(path), *others.split()], {"type": "string"}
    fields = {each: {"type": "array", "items": text} if each.endswith("_ids") else text for each in names}
    return {
        "name": name,
        "description": name.replace("_", " "),
        "method": method,
        "url": shop_url + path,
        "arguments": json.dumps({"type": "object", "properties": fields, "required": names}) if names else "",
        "secret_headers": f"Authorization: {KEY}",
    }


def call_in(request: Received) -> tuple[str, dict[str, Any]]:
    """The tool and the arguments, read back from what came over the wire."""
    target = urlsplit(request.target)
    for name, (method, path, _) in ROUTES.items():
        if request.method == method and (
            found := re.fullmatch(_PLACEHOLDER.sub(r"(?P<\1>[^/]+)", path), target.path)
        ):
            in_path = {key: unquote(value) for key, value in found.groupdict().items()}
            rest = request.json if request.body else dict(parse_qsl(target.query, keep_blank_values=True))
            return name, in_path | rest
    return request.target, {}


class RecordedShop(BackEnd):
    """It gives a recorded result only for the very call that it was recorded for."""

    expected: list[Any]

    def answer(self, request: Received) -> Says:
        came = call_in(request)
        call = next((each for each in self.expected if (each.name, each.arguments) == came), None)
        if call is None or request.headers["Authorization"] != KEY:
            return Says("No such call was recorded.", 400)
        self.expected.remove(call)
        return Says(call.result.encode(), 404 if call.result.startswith("Error") else 200)
