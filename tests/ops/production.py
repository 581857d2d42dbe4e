"""The commands that docker-compose.yml names, as real processes on real PostgreSQL and Redis."""

import sys
from pathlib import Path

import psycopg
import yaml

from tests.helpers.clients import Api
from tests.helpers.install import ORDERS, SECRET_KEY, Install
from tests.helpers.nginx import ORIGIN
from tests.helpers.provider import hand_off, refund
from tests.helpers.services import eventually

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
DYING_WORKER = (sys.executable, str(Path(__file__).with_name("dying_worker.py")))
PASSWORD = "a long way round"
# In one process, since each takes seconds to start.
_SET_UP = f"""
from django.contrib.auth.models import User
from django.core.management import call_command

call_command("check", deploy=True, fail_level="WARNING")
call_command("team", "import", "shop", "--publish")
call_command("orders", "import", "orders.csv")
User.objects.create_superuser("ada", password="{PASSWORD}", first_name="Ada")
call_command("apikey", "create", "all", "--role=shop", "--role=operator", "--role=approver")
"""


class LoopbackApi(Api):
    """Straight to a web process, whose sockets are then opened there too."""

    def request(self, *arguments):
        status, body = super().request(*arguments)
        if "socket_url" in body:
            own = self.url.removesuffix("/api/v1").replace("http", "ws")
            body["socket_url"] = body["socket_url"].replace(ORIGIN.replace("http", "ws"), own)
        return status, body


class Production(Install):
    def __init__(self, folder, database_url, redis, model):
        super().__init__(folder)
        self.database_url, self.redis, self.model, self._workers = database_url, redis, model, []
        values = {
            "DATABASE_URL": database_url,
            "REDIS_URL": redis.url,
            "SECRET_KEY": SECRET_KEY,
            "PUBLIC_URL": ORIGIN,
            "OPENAI_BASE_URL": model.url,
            "OPENAI_MODEL": "scripted",
            "GATEWAY_TIMEOUT": "2",
        }
        self.environment |= {name: values.get(name, "") for name in SERVICES["worker"]["environment"]}

    def set_up_shop(self):
        (self.folder / "orders.csv").write_text(ORDERS)
        self.api = LoopbackApi(self.url, self.run("shell", "--command", _SET_UP).stdout.split()[-1])

    @property
    def workers(self):
        return [worker for worker in self._workers if worker.poll() is None]

    def start_worker(self, **options):
        """It is not waited for: work waits in the database, and a test for its result."""
        self._workers.append(self.spawn(*SERVICES["worker"]["command"], **options))
        return self._workers[-1]

    def wait_for_workers(self):
        eventually(lambda: all("is running" in worker.log.read_text() for worker in self.workers), 90)
        assert self.workers, self.logs()

    def replace_workers(self):
        """Kill them, and start one that dies at its first payout."""
        for worker in self.workers:
            worker.kill()
            worker.wait()
        return self.start_worker(program=DYING_WORKER)

    def count(self, table, condition="true", *values):
        with psycopg.connect(self.database_url) as database:
            return database.execute(f"SELECT count(*) FROM {table} WHERE {condition}", values).fetchone()[0]

    def flagged_refund(self, amount):
        self.model.will(hand_off("refunds"), refund("ORD-1", amount), "It waits.")
        chat = self.api.open_chat("cleo")
        chat.ask("A refund, please")
        return chat, self.api.get("/refunds?status=flagged")[1]["results"][-1]["id"]
