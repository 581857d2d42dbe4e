"""Time the studio on a small team and on the largest that a file may hold, on an embedded install.

python -m benchmarks.studio
"""

import json
import re
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial
from typing import Any
from urllib.parse import urlencode

from websockets.sync.client import connect

from benchmarks.pages import REPEATS, get, median_ms
from benchmarks.stack import install_on
from tests.helpers.clients import fetch
from tests.helpers.provider import FakeProvider

SIZES = {"5 agents": 5, "200 agents": 200}
RELEASES = 12
CSRF = "x" * 32


def team(size: int, version: int) -> dict[str, Any]:
    """Each agent has 2,000 characters of instructions, four handoffs and a rule, and changes each time."""
    agents = [
        {
            "slug": f"a{number}",
            "name": f"Agent {number}",
            "instructions": "\n".join(
                [*(f"Fact {line} of {number}: " + "word " * 18 for line in range(19)), f"v{version}"]
            ),
            "tools": ["escalate"],
            "handoffs": [
                {"to": f"a{(number + step) % size}", "description": f"For subject{number}x{step}."}
                for step in (1, 2, 3, 4)
            ],
            "rules": [{"name": "R", "stage": "input", "kind": "keywords", "terms": ["spam"], "reply": "No."}],
        }
        for number in range(size)
    ]
    return {"slug": "big", "name": "Big", "entry": "a0", "agents": agents}


def post(url: str, headers: dict[str, str], fields: dict[str, Any], expected: str) -> None:
    body = fetch(url, data=urlencode(fields | {"csrfmiddlewaretoken": CSRF}).encode(), headers=headers)[1]
    assert expected in body, body[-2000:]


def measure(size: int) -> dict[str, int]:
    with ExitStack() as stack:
        model = FakeProvider()
        stack.callback(model.stop)
        install, _ = install_on(stack, model.url, production=False)
        install.set_up_shop()
        seed = [sys.executable, "-m", "benchmarks.seed", "1", "2"]
        session = subprocess.check_output(seed, env=install.environment, text=True).split()[0]
        file, times = install.folder / "big.yaml", {}
        for version in range(RELEASES + 1):
            file.write_text(json.dumps(team(size, version)))
            start = time.perf_counter()
            install.run("team", "import", str(file), *["--publish"] * (version < RELEASES))
            times["`team import`, with start-up"] = round((time.perf_counter() - start) * 1000)
        install.serve()
        headers = {"Cookie": f"sessionid={session}; csrftoken={CSRF}"}
        studio = f"{install.url}/admin/studio/2/"
        agent = re.findall(r"/admin/definitions/agent/\d+/change/", fetch(studio, headers=headers)[1])[0]
        pages = {
            "Overview and graph": studio,
            "An agent's form": install.url + agent,
            "Review, with every agent changed": f"{studio}publish/",
            f"History, with {RELEASES} such releases": f"{studio}history/",
            "Export": f"{studio}export/",
        }
        times |= {name: median_ms(partial(get, url, headers)) for name, url in pages.items()}
        rule = {"stage": "input", "kind": "keywords", "terms": "spam", "action": "block", "sample": "spam"}
        trying = f"{install.url}/admin/definitions/rule/try/?team=2"
        times["Try a rule"] = median_ms(partial(post, trying, headers, rule, "Blocked"))
        address = f"{install.url.replace('http', 'ws')}/ws/playground/2"
        socket = stack.enter_context(
            connect(address, origin=install.url, additional_headers=headers, proxy=None)
        )
        socket.recv()
        model.will(*["Yes."] * (REPEATS + 1))

        def play() -> None:
            socket.send('{"text": "Hello"}')
            while 'id="send"' not in socket.recv(30):
                pass

        times["A one-call turn in the playground"] = median_ms(play)
        return times


if __name__ == "__main__":
    columns = {name: measure(size) for name, size in SIZES.items()}
    print(f"| Median ms | {' | '.join(columns)} |")
    for row in columns["5 agents"]:
        print(f"| {row} | {' | '.join(str(column[row]) for column in columns.values())} |")
