"""The commands of an embedded install, as a person runs them."""

import signal
import socket
import stat
import subprocess
import sys

import pytest
from django.core.management import call_command

from tests.helpers.clients import fetch
from tests.helpers.install import ORDERS, SECRET_KEY
from tests.helpers.provider import answer, hand_off, refund

PRODUCTION = {
    "DATABASE_URL": "postgresql://nobody@127.0.0.1:1/none",
    "REDIS_URL": "redis://127.0.0.1:1",
    "SECRET_KEY": SECRET_KEY,
    "PUBLIC_URL": "https://support.example.com",
}


@pytest.mark.parametrize(
    ("arguments", "environment", "message"),
    [
        (["serve"], {"DATABASE_URL": "postgresql://x"}, "also needs REDIS_URL and SECRET_KEY and PUBLIC_URL"),
        (["serve"], PRODUCTION | {"PUBLIC_URL": "http://support.example.com"}, "must use https"),
        (["serve"], PRODUCTION | {"SECRET_KEY": "short"}, "at least 32"),
        (["serve"], PRODUCTION | {"DATABASE_URL": "mysql://x"}, "must look like postgresql://"),
        (["migrate"], PRODUCTION, "DATABASE_URL cannot be reached"),
        (["serve"], {"OPENAI_BASE_URL": "http://127.0.0.1:1/v1"}, "OPENAI_MODEL must name"),
        (["serve"], {"RATE_LIMIT_FACTOR": "many"}, "must be a number above 0"),
        (["serve", "--host", "0.0.0.0"], {}, "set PUBLIC_URL"),
        (["serve", "--port", "70000"], {}, "is not a port number"),
        (["worker"], {}, "needs DATABASE_URL and REDIS_URL"),
        (["apikey", "create", "x", "--role", "boss"], {}, "invalid choice"),
    ],
)
def test_a_bad_setting_or_argument_is_named(install, arguments, environment, message):
    done = install.run(*arguments, check=False, **environment)
    assert (done.returncode != 0, done.stdout) == (True, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("command", ["serve", "demo"])
def test_a_port_in_use_is_named(install, command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in install.run(command, "--port", str(port), check=False).stderr


@pytest.mark.usefixtures("transactional_db")
def test_a_real_embedded_install_from_its_first_command_to_a_restart(install, model, pytestconfig):
    install.start_migrated()
    api = install.set_up_shop(ORDERS.replace("ORD-2", "单-2"))
    in_any_locale = install.environment | {"PYTHONIOENCODING": "ascii"}
    manage = [sys.executable, pytestconfig.rootpath / "manage.py"]
    assert "单-2," in subprocess.check_output([*manage, "orders", "export"], env=in_any_locale).decode()
    exported = install.run("team", "export", "shop").stdout
    (install.folder / "team.yaml").write_text(exported)
    assert "Release 1 is live" in install.run("team", "import", "team.yaml", "--publish").stdout
    assert "holds a real install" in install.run("demo", check=False).stderr
    assert {stat.S_IMODE(path.stat().st_mode) for path in (install.folder / "home").iterdir()} == {0o600}

    install.environment |= {"OPENAI_BASE_URL": model.url, "OPENAI_MODEL": "local", "OPENAI_API_KEY": "sk-x"}
    web, midway = install.serve(), model.pause()
    assert fetch(f"{install.url}/static/switchboard/chat.css")[0] == 200
    model.will(hand_off("refunds"), refund("ORD-1", 5), answer("It ", midway, "waits."))
    chat = api.open_chat("cleo")
    chat.send("Refund 5 on ORD-1")
    chat.until("delta")
    web.send_signal(signal.SIGTERM)
    midway.release()
    web.wait(20)
    chat.close()

    install.serve()
    events = api.get(f"/conversations/{chat.id}/events")[1]["results"]
    assert [event["text"] for event in events if event["role"] == "agent"] == ["It waits."]
    assert [row["status"] for row in api.get("/refunds")[1]["results"]] == ["flagged"]
    assert (model.requests[0]["model"], model.authorizations[0]) == ("local", "Bearer sk-x")
    assert "token=" not in install.logs()
    assert "Traceback" not in install.logs()


def test_the_migrations_are_up_to_date(db):
    call_command("makemigrations", "--check", "--dry-run", verbosity=0)
