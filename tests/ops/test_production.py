"""A production install. The tests that end workers come last, so that few have to be started."""

import re
import signal
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import psycopg
import pytest

from tests.console.feed import read_until
from tests.helpers.clients import Chat, fetch
from tests.helpers.nginx import ORIGIN, Nginx
from tests.helpers.provider import FakeProvider, answer, hand_off, refund
from tests.helpers.services import Redis, eventually, free_port

from .production import DYING_WORKER, PASSWORD, SERVICES, Production

pytestmark = pytest.mark.xdist_group("production")


@pytest.fixture(scope="module")
def stack(tmp_path_factory, postgres):
    redis, model = Redis(), FakeProvider()
    shop = Production(tmp_path_factory.mktemp("production"), postgres.create_database("shop"), redis, model)
    try:
        assert "Run `switchboard migrate` first" in shop.run("worker", check=False).stderr
        shop.run(*SERVICES["migrate"]["command"])
        shop.set_up_shop()
        shop.start_worker()
        shop.serve(*SERVICES["web"]["command"])
        yield shop
    finally:
        shop.stop()
        redis.stop()
        model.stop()


@pytest.fixture
def shop(stack):
    if not stack.workers:
        stack.start_worker()
    stack.wait_for_workers()
    return stack


def test_a_reply_streams_from_the_worker_and_an_approval_reaches_the_chat(shop):
    chat, refund_id = shop.flagged_refund(5)
    assert "delta" in chat.types
    assert shop.api.post(f"/refunds/{refund_id}/approve")[0] == 200
    chat.until("message", refund_status="approved")
    assert eventually(lambda: shop.count("refunds_refund", "status = 'paying' AND gateway = 'manual'")) == 1
    chat.close()


def test_m2_with_redis_down_an_approval_and_a_message_stand_and_are_dealt_with_later(shop):
    chat, refund_id = shop.flagged_refund(6)
    shop.model.will("Yes, it is approved.")
    shop.redis.stop()
    assert fetch(f"{shop.url}/healthz")[0] == 503
    assert shop.api.post(f"/refunds/{refund_id}/approve")[0] == 200
    chat.close()
    chat = Chat(chat.url)  # A reload, in the middle of the outage.
    chat.until("status")
    chat.post("Any news?")
    assert "is approved" in chat.said_by("system")[-1]
    shop.redis.start()
    chat.until("message", text="Yes, it is approved.", timeout=40)
    assert eventually(lambda: shop.count("refunds_refund", "id = %s AND status = 'paying'", refund_id), 20)
    chat.close()


def test_c8_a_socket_that_outlives_a_redis_restart_gets_the_next_reply(shop):
    chat = shop.api.open_chat("cleo")
    chat.until("status")
    shop.redis.stop()
    shop.redis.start()
    shop.model.will("Still here.")
    chat.send("Hello?")
    chat.until("message", text="Still here.", timeout=40)
    assert chat.said_by("customer") == ["Hello?"]
    chat.close()


def test_an_order_that_an_import_holds_blocks_neither_its_chat_nor_the_heartbeat(shop):
    slow = shop.model.pause()
    shop.model.will(answer(slow, "Still here."), hand_off("refunds"), refund("ORD-2", 5), "Try again soon.")
    waiting, refunding, stuck = (shop.api.open_chat("cleo") for _ in range(3))
    waiting.post("Hello")
    slow.wait_until_reached()
    with psycopg.connect(shop.database_url) as importer:
        importer.execute("SELECT 1 FROM orders_order FOR UPDATE")
        assert refunding.ask("Refund 5 on ORD-2") == ["Try again soon."]
        assert '"error": "busy"' in shop.model.said_by("tool")[0]
        shop.model.will(answer(slow, "Me too."))
        stuck.post("Hello")
        eventually(lambda: shop.count("conversations_conversation", "lease_until IS NOT NULL") == 2)
        lock = "SELECT clock_timestamp() FROM conversations_conversation WHERE id = %s FOR UPDATE"
        (locked_at,) = importer.execute(lock, [stuck.id]).fetchone()
        renewed = "id = %s AND lease_until > %s + interval '8.5 s'"
        eventually(lambda: shop.count("conversations_conversation", renewed, waiting.id, locked_at))
    slow.release()
    for chat in (waiting, stuck):
        chat.until("turn.finished")
    for chat in (waiting, refunding, stuck):
        chat.close()


@pytest.fixture
def nginx(shop):
    """In front of the install, which gets a second web process and a second worker."""
    port = free_port()
    with Nginx(shop.port, port) as nginx:
        shop.start_worker()
        nginx.second_web = shop.start(*SERVICES["web2"]["command"], "--port", str(port), ready=ORIGIN)
        shop.wait_for_workers()
        yield nginx
        nginx.second_web.kill()


def test_through_nginx_a_customer_on_one_web_process_is_taken_over_from_the_other(shop, nginx):
    guest, staff = nginx.browser("127.0.0.2"), nginx.browser("127.0.0.3")
    assert "max-age" in staff.get("/login/").headers["Strict-Transport-Security"]
    form = {"username": "ada", "password": PASSWORD, "csrfmiddlewaretoken": staff.cookies["csrftoken"]}
    assert all("Secure" in each for each in staff.post("/login/", data=form).headers.get_list("Set-Cookie"))
    assert shop.count("accounts_auditentry", "details->>'address' = '127.0.0.3'") == 1
    staff.headers["X-CSRFToken"] = staff.cookies["csrftoken"]

    opened = guest.post("/chat/frame/socket/").json()
    actions, page = f"/console/conversations/{opened['id']}", f"/console/inbox/open/{opened['id']}/"
    chat, console = nginx.chat(opened["socket_url"]), nginx.socket(f"/ws/console?page={page}", staff)
    for _ in range(25):  # Until each worker has logged a turn of this conversation.
        shop.model.will("Hello.")
        assert chat.ask("Hi") == ["Hello."]
        if all(opened["id"] in worker.log.read_text() for worker in shop.workers):
            break
    assert [opened["id"] in worker.log.read_text() for worker in shop.workers] == [True, True]

    shop.model.will(answer("Let me look ", midway := shop.model.pause(), "into that."))
    chat.send("Where is my parcel?")
    chat.until("delta", containing="Let me")
    read_until(console, "Let me")
    staff.post(f"{actions}/take-over/")
    chat.until("delta.discarded")
    midway.release()
    staff.post(f"{actions}/reply/", data={"text": "Ada here.", "id": str(uuid4())})
    chat.until("message", role="operator", text="Ada here.")
    chat.send("Thank you, Ada")
    read_until(console, "Thank you, Ada")
    assert set(chat.said_by("agent")) == {"Hello."}
    chat.socket.close()
    console.close()
    eventually(lambda: len(set(re.findall(r'/ws/\w+" 101 .*:(\d+)', nginx.logs()))) == 2)  # Two upstreams.

    # Every browser here claims the same address. A block follows the guest's real one.
    staff.post(f"{actions}/block/", data={"with_network": "on"})
    assert [each.post("/chat/frame/socket/").status_code for each in (guest, staff)] == [403, 200]

    upload = staff.post("/admin/orders/order/import/", files={"other": b"x" * 12 * 2**20})
    assert (upload.status_code, "This field is required" in upload.text) == (200, True)
    for mebibytes in (3, 12):  # Switchboard refuses the first, and nginx the second.
        refused = guest.post("/api/v1/orders", content=b" " * mebibytes * 2**20)
        assert (refused.status_code, refused.json()["code"]) == (413, "too_large")

    nginx.second_web.kill()
    assert [guest.get("/healthz?token=1").status_code for _ in range(2)] == [200, 200]
    assert "token=" not in nginx.logs() + shop.logs()


def test_r1_a_worker_that_is_stopped_finishes_its_turn_and_keeps_the_trace(shop):
    midway = shop.model.pause()
    shop.model.will(answer("Good", midway, "bye."))
    chat = shop.api.open_chat("cleo")
    chat.send("Hello")
    chat.until("delta")
    workers = {worker: len(worker.log.read_text()) for worker in shop.workers}
    for worker in workers:
        worker.send_signal(signal.SIGTERM)
    eventually(lambda: all("shutdown" in worker.log.read_text() for worker in workers))
    midway.release()
    for worker, earlier in workers.items():
        assert worker.wait(20) == 0
        assert "ERROR" not in worker.log.read_text()[earlier:]
    chat.until("message", text="Goodbye.")
    assert shop.count("turns_turn", "conversation_id = %s AND output_tokens = 20", chat.id) == 1
    chat.close()


def test_m4_a_worker_killed_after_requesting_a_refund_leaves_one_row(shop):
    stalled = shop.model.pause()
    shop.model.will(
        hand_off("refunds"), refund("ORD-2", 40), answer("Lost ", stalled), refund("ORD-2", 40), "Asked."
    )
    chat = shop.api.open_chat("cleo")
    chat.send("Refund 40 on ORD-2")
    chat.until("delta")
    shop.replace_workers()
    chat.until("turn.finished", timeout=30)
    assert (chat.said_by("agent"), len(chat.said_by("system"))) == (["Asked."], 1)
    assert "delta.discarded" in chat.types
    assert shop.count("refunds_refund", "conversation_id = %s", chat.id) == 1
    chat.close()


def test_m3_a_worker_killed_between_the_gateways_answer_and_our_commit_pays_once(shop):
    chat, refund_id = shop.flagged_refund(7)
    worker = shop.workers[0] if shop.workers[0].args[1] == DYING_WORKER[1] else shop.replace_workers()
    shop.api.post(f"/refunds/{refund_id}/approve")
    assert worker.wait(60) == -signal.SIGKILL
    assert (shop.count("refunds_sandboxpayout"), shop.count("refunds_refund", "status = 'paid'")) == (1, 0)
    worker = shop.replace_workers()  # It would die again if it sent the payout again.
    chat.until("message", refund_status="paid", timeout=30)
    assert (shop.count("refunds_sandboxpayout"), worker.poll()) == (1, None)
    chat.close()


def test_a_process_is_well_at_once_when_all_of_its_connections_have_died(shop):
    waiting = "datname = current_database() AND wait_event_type = 'Lock'"
    with ThreadPoolExecutor(10) as callers, psycopg.connect(shop.database_url) as database:
        database.execute("LOCK accounts_apikey")  # So that the pool grows.
        for _ in range(10):
            callers.submit(shop.api.get, "/refunds")
        eventually(lambda: shop.count("pg_stat_activity", waiting) == 10)
    ended = "CASE WHEN datname = 'shop' AND pid != pg_backend_pid() THEN pg_terminate_backend(pid) END"
    assert shop.count("pg_stat_activity", ended) >= 10
    assert fetch(f"{shop.url}/healthz")[0] == 200
