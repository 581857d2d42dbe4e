"""The commands that docker-compose.yml names, as real processes on real PostgreSQL and Redis."""

import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
import pytest
import yaml

from tests.helpers.clients import Chat, fetch
from tests.helpers.install import SECRET_KEY, Install
from tests.helpers.provider import FakeProvider, answer, hand_off, refund
from tests.helpers.services import Redis, eventually

pytestmark = pytest.mark.xdist_group("production")

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
DYING_WORKER = (sys.executable, str(Path(__file__).with_name("dying_worker.py")))


class Production(Install):
    def __init__(self, folder, database_url, redis, model):
        super().__init__(folder)
        self.database_url, self.redis, self.model = database_url, redis, model
        values = {
            "DATABASE_URL": database_url,
            "REDIS_URL": redis.url,
            "SECRET_KEY": SECRET_KEY,
            "PUBLIC_URL": self.url,
            "OPENAI_BASE_URL": model.url,
            "OPENAI_MODEL": "scripted",
            "GATEWAY_TIMEOUT": "2",
        }
        self.environment |= {name: values.get(name, "") for name in SERVICES["worker"]["environment"]}

    def start_worker(self, **options):
        self.worker = self.start(*SERVICES["worker"]["command"], ready="is running", **options)

    def count(self, table, condition="true", *values):
        with psycopg.connect(self.database_url) as database:
            return database.execute(f"SELECT count(*) FROM {table} WHERE {condition}", values).fetchone()[0]

    def flagged_refund(self, amount):
        self.model.will(hand_off("refunds"), refund("ORD-1", amount), "It waits.")
        chat = self.api.open_chat("cleo")
        chat.ask("A refund, please")
        return chat, self.api.get("/refunds?status=flagged")[1]["results"][-1]["id"]


@pytest.fixture(scope="module")
def shop(tmp_path_factory, postgres):
    redis, model = Redis(), FakeProvider()
    shop = Production(tmp_path_factory.mktemp("production"), postgres.create_database("shop"), redis, model)
    try:
        assert "Run `switchboard migrate` first" in shop.run("worker", check=False).stderr
        shop.run(*SERVICES["migrate"]["command"])
        shop.api = shop.set_up_shop()
        shop.serve(*SERVICES["web"]["command"])
        shop.start_worker()
        yield shop
    finally:
        shop.stop()
        redis.stop()
        model.stop()


def test_a_reply_streams_from_the_worker_and_an_approval_reaches_the_chat(shop):
    chat, refund_id = shop.flagged_refund(5)
    assert "delta" in chat.types
    assert shop.api.post(f"/refunds/{refund_id}/approve")[0] == 200
    chat.until("message", refund_status="approved")
    assert eventually(lambda: shop.count("refunds_refund", "status = 'paying' AND gateway = 'manual'")) == 1
    chat.close()


def test_r1_a_worker_that_is_stopped_finishes_its_turn_and_keeps_the_trace(shop):
    midway = shop.model.pause()
    shop.model.will(answer("Good", midway, "bye."))
    chat = shop.api.open_chat("cleo")
    chat.send("Hello")
    chat.until("delta")
    shop.worker.send_signal(signal.SIGTERM)
    eventually(lambda: "shutdown" in shop.worker.log.read_text())
    midway.release()
    assert shop.worker.wait(20) == 0
    assert "ERROR" not in shop.worker.log.read_text()
    chat.until("message", text="Goodbye.")
    assert shop.count("turns_turn", "conversation_id = %s AND output_tokens = 20", chat.id) == 1
    chat.close()
    shop.start_worker()


def test_m4_a_worker_killed_after_requesting_a_refund_leaves_one_row(shop):
    stalled = shop.model.pause()
    shop.model.will(
        hand_off("refunds"), refund("ORD-2", 40), answer("Lost ", stalled), refund("ORD-2", 40), "Asked."
    )
    chat = shop.api.open_chat("cleo")
    chat.send("Refund 40 on ORD-2")
    chat.until("delta")
    shop.worker.kill()
    shop.start_worker()
    chat.until("turn.finished", timeout=30)
    assert (chat.said_by("agent"), len(chat.said_by("system"))) == (["Asked."], 1)
    assert "delta.discarded" in chat.types
    assert shop.count("refunds_refund", "conversation_id = %s", chat.id) == 1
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


def test_m3_a_worker_killed_between_the_gateways_answer_and_our_commit_pays_once(shop):
    chat, refund_id = shop.flagged_refund(7)
    shop.worker.kill()
    shop.start_worker(program=DYING_WORKER)
    shop.api.post(f"/refunds/{refund_id}/approve")
    assert shop.worker.wait(30) == -signal.SIGKILL
    assert (shop.count("refunds_sandboxpayout"), shop.count("refunds_refund", "status = 'paid'")) == (1, 0)
    shop.start_worker(program=DYING_WORKER)  # It would die again if it sent the payout again.
    chat.until("message", refund_status="paid", timeout=30)
    assert (shop.count("refunds_sandboxpayout"), shop.worker.poll()) == (1, None)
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
