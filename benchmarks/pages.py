"""Time pages, API calls and the socket on a small and a large embedded or production install.

python -m benchmarks.pages [--production]
"""

import math
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from itertools import count

from benchmarks.stack import install_on
from tests.helpers.clients import Api, Chat, fetch
from tests.helpers.provider import FakeProvider, answer, hand_off, refund

SIZES = {"small": (100, 20), "large": (100_000, 2000)}  # Conversations, and messages in the longest.
REPEATS = 20


def percentile_ms(share: float, action: Callable[[], object], repeats: int = REPEATS) -> int:
    def once() -> float:
        start = time.perf_counter()
        action()
        return time.perf_counter() - start

    once()
    return round(sorted(once() for _ in range(repeats))[math.ceil(share * repeats) - 1] * 1000)


median_ms, p95_ms = partial(percentile_ms, 0.5), partial(percentile_ms, 0.95)


def get(url: str, headers: dict[str, str]) -> None:
    status, body = fetch(url, headers=headers)
    assert status == 200, f"{url}: {status}"
    assert "Log in" not in body


def replay(url: str) -> None:
    chat = Chat(url)
    chat.until("status")
    chat.close()


def flagged_refund(stack: ExitStack, api: Api, model: FakeProvider) -> tuple[Chat, str]:
    model.will(hand_off("refunds"), refund("ORD-1", 1), "It waits.")
    chat = api.open_chat("cleo")
    stack.callback(chat.close)
    chat.ask("A refund, please")
    return chat, next(frame["refund"] for frame in chat.frames if "refund" in frame)


def approve(api: Api, chat: Chat, refund_id: str) -> None:
    api.post(f"/refunds/{refund_id}/approve")
    chat.until("message", refund_status="approved")


def measure(production: bool, conversations: int, messages: int) -> dict[str, int]:
    with ExitStack() as stack:
        model = FakeProvider()
        stack.callback(model.stop)
        install, _ = install_on(stack, model.url, production=production)
        api: Api = install.set_up_shop()
        seed = [sys.executable, "-m", "benchmarks.seed", str(conversations), str(messages)]
        session, chat, paid = subprocess.check_output(seed, env=install.environment, text=True).split()
        install.serve()
        if production:
            install.start("worker", ready="is running")
        headers = {"Cookie": f"sessionid={session}", "Authorization": f"Bearer {api.key}"}
        pages = {
            "Inbox, with the long chat open": f"/console/inbox/open/{chat}/",
            "Inbox: Waiting": "/console/inbox/waiting/",
            "Inbox: With agents, page 200": "/console/inbox/agents/?page=200",
            "Inbox: Resolved": "/console/inbox/resolved/",
            "Inbox: by a tag": "/console/inbox/open/?tag=1",
            "Inbox: searched": "/console/inbox/open/?q=customer-77",
            "Approvals, with a refund open": f"/console/approvals/waiting/{paid}/",
            "Admin: conversations": "/admin/conversations/conversation/",
            "Admin: conversations, searched": "/admin/conversations/conversation/?q=customer-77",
            "Admin: the long transcript": f"/admin/conversations/conversation/{chat}/change/",
            "Admin: an agent": "/admin/definitions/agent/1/change/",
            "Studio: a team's overview": "/admin/studio/1/",
            "Admin: orders": "/admin/orders/order/",
            "Approvals, decided": f"/console/approvals/done/{paid}/",
            "Ledger": "/console/ledger/",
            "Admin: refunds": "/admin/refunds/refund/",
            "Chat page": "/chat/",
            "API: a page of events": f"/api/v1/conversations/{chat}/events",
            "API: a page of messages": f"/api/v1/conversations/{chat}/messages",
            **{
                f"API: a page of {rows}": f"/api/v1/{rows}"
                for rows in ("conversations", "customers", "orders", "refunds", "approvals")
            },
            "API: the queue": "/api/v1/conversations?owner=queue",
            "API: a customer by e-mail": "/api/v1/customers?email=nobody@example.com",
            "Admin: the first page": "/admin/",
        }
        times = {name: p95_ms(partial(get, install.url + path, headers)) for name, path in pages.items()}
        for form in ("csv", "xlsx"):
            export = partial(get, f"{install.url}/console/ledger/export/?format={form}", headers)
            times[f"The whole ledger as {form}"] = p95_ms(export, 3)
        times["API: open a conversation"] = p95_ms(
            partial(api.post, "/conversations", {"customer": {"external_id": "cleo"}})
        )
        socket_url = api.post(f"/conversations/{chat}/socket")[1]["socket_url"]
        times["Socket: replay the long chat"] = p95_ms(partial(replay, socket_url))
        model.will(*[answer("Yes.")] * (REPEATS + 1))
        calls = count()  # The same message again would meet the rule against spam.
        socket = Chat(f"{socket_url}&after={messages}")
        stack.callback(socket.close)
        times["Socket: a one-call turn in the long chat"] = p95_ms(
            lambda: socket.ask(f"Are you there, {next(calls)}?")
        )
        flagged: list[tuple[Chat, str]] = []
        times["A new chat that asks for a refund"] = p95_ms(
            lambda: flagged.append(flagged_refund(stack, api, model))
        )
        waiting = iter(flagged)
        times["An approval, until the customer's socket has it"] = p95_ms(
            lambda: approve(api, *next(waiting))
        )
        return times


if __name__ == "__main__":
    columns = {name: measure("--production" in sys.argv, *size) for name, size in SIZES.items()}
    print(f"| p95 ms | {' | '.join(columns)} |")
    for row in columns["small"]:
        print(f"| {row} | {' | '.join(str(column[row]) for column in columns.values())} |")
