"""Time search, lists and exports over HTTP on a production install. Exits 1 past 300 ms or 200 MiB.

python -m benchmarks.review [--conversations N]
"""

import argparse
import re
import subprocess
import sys
import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

import psycopg

from benchmarks.corpus import Corpus, order_number
from benchmarks.stack import install_on
from tests.helpers.clients import fetch
from tests.helpers.install import Install

LIST = "/admin/conversations/conversation/"
REPEATS = 7
MAX_MS, MAX_MIB = 300, 200


def searches(conversations: int) -> dict[str, str]:
    """The corpus draws its first texts most often, and its last ones least."""
    corpus = Corpus()
    english, chinese = corpus.names["en"], corpus.names["zh"]
    return {
        "the commonest word": "the",
        "one letter": "a",
        "one digit": "1",
        "a word in every conversation": "example",
        "a rare word": english[-1].split()[0],
        "an absent word": "zeppelin",
        "a word in the older half only": "midsummer",
        "three words": " ".join(english[rank].split()[0] for rank in (0, 5, 40)),
        "common words in an absent phrase": '"the the is"',
        "one common Chinese character": "的",
        "two common Chinese characters": chinese[0][:2],
        "two rare Chinese characters": chinese[-1][:2],
        "two absent Chinese characters": "熊猫",
        "a Chinese sentence": corpus.sentences["zh"][20][:12],
        "part of an order number": order_number(77)[5:11],
        "a customer's address": f"buyer{conversations // 3}@example.com",
        "an absent symbol": "🎈",
    }


def pages(conversations: int, middle: str) -> dict[str, str]:
    last_spring = datetime.now(UTC).date() - timedelta(days=300)
    filters = [
        f"from={last_spring - timedelta(days=7)}&to={last_spring}",
        *("team=shop&release=1", "agent=refunds", "route=orders>(person)", "route=refunds>presales"),
        *("outcome=waiting", "guardrail=yes", "refund=paid", "rating=low", "tag=vip", "reviewed=yes"),
        "q=example&tag=vip&rating=1&guardrail=yes",
    ]
    return {
        "The list": LIST,
        "The list, halfway down": f"{LIST}?after={middle}",
        "The queue": f"{LIST}review/",
        "The queue, halfway down": f"{LIST}review/?after={middle}",
        "The queue, searched": f"{LIST}review/?q=the",
        **{f"Filter: {query}": f"{LIST}?{query}" for query in filters},
        **{f"Search: {name}": f"{LIST}?{urlencode({'q': q})}" for name, q in searches(conversations).items()},
        "The dashboard": "/admin/dashboard/",
        "The dashboard, for a year": f"/admin/dashboard/?from={last_spring - timedelta(days=65)}",
        "API: a page": "/api/v1/transcripts",
        "API: a page, searched": "/api/v1/transcripts?q=the",
        "API: a transcript": f"/api/v1/transcripts/{middle}",
    }


def time_page(url: str, headers: dict[str, str]) -> tuple[int, int, str]:
    """The median and the slowest, the first included, and how many conversations the page says match."""
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        status, body = fetch(url, headers=headers)
        times.append(round((time.perf_counter() - start) * 1000))
        assert status == 200, f"{url}: {status}"
        assert "Log in" not in body
    count = re.search(r'role="status">((?:More than )?[\d,]+) conversation|(No conversation matches)', body)
    return sorted(times)[REPEATS // 2], max(times), (count[1] or "0") if count else ""


def peak_mib(pid: int) -> int:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) // 1024


def download(url: str, form: str, headers: dict[str, str]) -> tuple[float, float, int]:
    """Seconds to the first byte and to the last, and the size in MiB."""
    opener, token = build_opener(ProxyHandler({})), "x" * 32
    headers = headers | {"Cookie": f"{headers['Cookie']}; csrftoken={token}", "X-CSRFToken": token}
    with opener.open(Request(f"{url}{LIST}export/", f"format={form}".encode(), headers)) as page:
        progress = page.url.rstrip("?")
    start = time.perf_counter()
    with opener.open(Request(f"{progress}file/", None, headers)) as file:
        size, first = len(file.read(1)), time.perf_counter() - start
        while chunk := file.read(2**20):
            size += len(chunk)
    seconds = time.perf_counter() - start
    assert "are exported" in fetch(progress, headers=headers)[1]
    return first, seconds, size // 2**20


def fill(install: Install, conversations: int) -> dict[str, str]:
    install.run("team", "import", "shop", "--publish")
    key = install.run("apikey", "create", "reader", "--role=reviewer").stdout.strip()
    seed = [sys.executable, "-m", "benchmarks.seed_transcripts", str(conversations)]
    session = subprocess.check_output(seed, env=install.environment, text=True).strip()
    start = time.perf_counter()
    assert install.spawn("transcripts", "reindex").wait() == 0, install.logs()
    print(f"Indexed {conversations:,} conversations in {time.perf_counter() - start:.0f} s", flush=True)
    return {"Cookie": f"sessionid={session}", "Authorization": f"Bearer {key}"}


def measure(url: str, database: str, server: int, headers: dict[str, str], conversations: int) -> bool:
    with psycopg.connect(database, autocommit=True) as connection:
        # As autovacuum would, within a minute or two.
        connection.execute("VACUUM ANALYZE review_summary, review_searchtext")
        halfway = "SELECT conversation_id FROM review_summary ORDER BY started_at OFFSET %s LIMIT 1"
        (middle,) = connection.execute(halfway, [conversations // 2]).fetchone()
    fetch(url + LIST, headers=headers)  # A new process compiles its templates first.
    print("| Page | Matches | Median ms | Slowest ms |")
    slowest = 0
    for name, path in pages(conversations, middle).items():
        median, worst, matches = time_page(url + path, headers)
        print(f"| {name} | {matches} | {median} | {worst} |", flush=True)
        slowest = max(slowest, median)
    print("| Full export | First byte, s | Last byte, s | MiB | Server's peak so far, MiB |")
    for form in ("jsonl", "csv", "xlsx"):
        first, seconds, size = download(url, form, headers)
        print(f"| {form} | {first:.1f} | {seconds:.0f} | {size} | {peak_mib(server)} |", flush=True)
    return slowest < MAX_MS and peak_mib(server) < MAX_MIB


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, default=100_000, help="of ten messages each")
    size = parser.parse_args().conversations
    with ExitStack() as stack:
        install, _ = install_on(stack, "", production=True)
        credentials = fill(install, size)
        web = install.serve()
        install.start("worker", ready="is running")
        sys.exit(not measure(install.url, install.environment["DATABASE_URL"], web.pid, credentials, size))
