"""Approvers: a service account on the API, and people at the console's forms."""

import re

from ..caller import Caller
from .evidence import Request
from .terms import PEOPLE, SERVICE_ACCOUNT, dollars

_APPROVAL_FORM = re.compile(r'hx-post="(/console/decisions/\d+/)approve/"')


class Staff:
    def __init__(self, url: str, api: Caller, password: str) -> None:
        self._api, self._browsers = api, {name: Caller(url) for name in PEOPLE}
        for name, browser in self._browsers.items():
            browser.log_in(name, password)

    def decide(self, request: Request, refund_id: str, verb: str, by: str, amount: int) -> None:
        terms = {"amount": dollars(amount), "expected_amount": dollars(request.amount)}
        if by == SERVICE_ACCOUNT:
            decision = request.note(verb, by, amount)
            response = self._api.send("POST", f"/api/v1/refunds/{refund_id}/{verb}", json=terms)
            decision.was_accepted = response.is_success
            return
        browser = self._browsers[by]
        page = browser.send("GET", f"/console/approvals/waiting/{refund_id}/").raise_for_status()
        (path,) = _APPROVAL_FORM.findall(page.text)
        decision = request.note(verb, by, amount)
        response = browser.submit(f"{path}{verb}/", **terms).raise_for_status()
        decision.was_accepted = "decided" in response.headers.get("HX-Trigger", "")

    def press_compare_now(self) -> None:
        self._browsers[PEOPLE[0]].submit("/console/ledger/compare/").raise_for_status()
