import re
from pathlib import Path

from django.db import OperationalError, connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from prometheus_client.parser import text_string_to_metric_families

from agents_app.definitions.models import Provider
from support.monitoring.metrics import exposition
from support.monitoring.sweeping import keep_watch
from support.turns.models import Turn
from tests.helpers.clients import fetch
from tests.helpers.provider import answer


def samples_in(text):
    return {
        (sample.name.removeprefix("switchboard_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


def queries_of_a_scrape():
    with CaptureQueriesContext(connection) as captured:
        exposition()
    return len(captured)


def test_a_monitor_key_reads_counters_that_outlive_their_turns(desk, model):
    def scrape(key):
        # Prometheus comes to a container's own address, which PUBLIC_URL does not name.
        return fetch(f"{desk.url}/metrics", headers={"Authorization": f"Bearer {key}", "Host": "web:8000"})

    key, at_first = desk.api("monitor").key, queries_of_a_scrape()
    assert [scrape(each)[0] for each in ("", "sb_wrong", desk.api("shop").key, key)] == [401, 401, 403, 200]
    assert samples_in(scrape(key)[1])["turns_total", "failed", "shop"] == 0

    Provider.objects.update(fallback=Provider.objects.create(name="spare", base_url=model.url, model="s"))
    model.will(answer(status=401), "Hello.", "Goodbye.")
    chat = desk.chat()
    for text in ("Hi", "Bye"):
        chat.ask(text)
        keep_watch()
    keep_watch()
    Turn.objects.all().delete()

    text = scrape(key)[1]
    assert {
        ("turns_total", "answered", "shop"): 2,
        ("turn_duration_seconds_bucket", "+Inf", "shop"): 2,
        ("turn_duration_seconds_count", "shop"): 2,
        ("model_calls_total", "m", "main", "error"): 1,
        ("model_calls_total", "s", "spare", "ok"): 1,
        ("model_tokens_total", "input", "m", "main"): 100,
        ("model_cost_total", "m", "main"): 0.0004,
        ("provider_failovers_total", "main"): 1,
        ("day_tokens",): 240,
        ("workers",): 1,
    }.items() <= samples_in(text).items()
    assert queries_of_a_scrape() == at_first
    documented = (Path(__file__).parents[2] / "docs/monitoring.md").read_text()
    assert set(re.findall(r"switchboard_\w+", documented)) <= set(re.findall(r"switchboard_\w+", text))


def test_liveness_needs_no_database_and_readiness_no_redis(db, settings):
    def statuses():
        return [Client().get(path).status_code for path in ("/livez", "/readyz", "/healthz")]

    def database_down(*_):
        raise OperationalError

    assert statuses() == [200, 200, 200]
    with connection.execute_wrapper(database_down):
        assert statuses() == [200, 503, 503]
    settings.EMBEDDED, settings.REDIS_URL = False, f"unix://{settings.HOME}/no-redis"
    assert statuses() == [200, 200, 503]
