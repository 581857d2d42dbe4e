"""A real package on the path, with the metadata that pip would write."""

import sys

import pytest
from django.apps import apps

from support.approvals.actions import Decision, decide
from support.connectors.models import Change
from support.connectors.plugins import plugin_tools
from support.environment import plugins
from support.environment.services import read_services
from support.refunds import gateways
from tests.helpers.provider import call

from .tools import results, status, team_with

MODULE = """
from pydantic import BaseModel

from support.connectors.plugins import Declined, Tool
from support.refunds.gateways.sandbox import SandboxGateway

calls = []

class Points(BaseModel):
    points: int = 1

def grant(arguments, call):
    calls.append((arguments.points, call.customer_id, call.key))
    if arguments.points > 100:
        raise Declined("Too many")
    return {"balance": arguments.points}

GRANT = Tool(description="Grant points.", arguments=Points, run=grant)
BALANCE = Tool(description="Read points.", arguments=Points, run=grant, changes_something=False)

def gateway(timeout):
    return SandboxGateway()

def half_a_gateway(timeout):
    return object()
"""


@pytest.fixture
def install_package(tmp_path, monkeypatch):
    def forget():
        for cached in (plugins._all_entry_points, plugin_tools, gateways._plugged_in):
            cached.cache_clear()

    def install(entry_points):
        (info / "entry_points.txt").write_text(entry_points)
        forget()

    (tmp_path / "acme.py").write_text(MODULE)
    (info := tmp_path / "acme-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: acme\nVersion: 1.0\n")
    monkeypatch.syspath_prepend(tmp_path)
    yield install
    forget()
    sys.modules.pop("acme", None)


def test_a_package_adds_tools_that_obey_the_same_rules_and_a_gateway(
    desk, install_package, settings, monkeypatch
):
    install_package(
        "[switchboard.tools]\ngrant = acme:GRANT\nbalance = acme:BALANCE\n"
        "[switchboard.gateways]\nacme = acme:gateway"
    )
    monkeypatch.setenv("REFUND_GATEWAY", "acme")
    settings.REFUND_GATEWAY = read_services(demo=False).gateway
    refund = desk.request_refund(10)[1]
    assert (refund.gateway, refund.status) == ("acme", "paid")

    desk.run_team(team_with("grant", "balance"))
    desk.model.will(call("balance"), call("grant", points=5), call("grant", points=500), "Asked.")
    (chat := desk.chat()).ask("Points, please")
    calls, changes = sys.modules["acme"].calls, list(Change.objects.order_by("created_at"))
    assert (results(chat)[0], calls) == ({"reply": {"balance": 1}}, [(1, "cleo", None)])
    for change in changes:
        decide(change.approval, Decision(approve=True), by=desk.olga)
    assert list(map(status, changes)) == ["done", "failed"]
    assert calls[1:] == [(5, "cleo", changes[0].pk), (500, "cleo", changes[1].pk)]


def test_a_broken_plug_in_stops_the_start_and_is_named(install_package, settings):
    settings.REFUND_GATEWAY = "acme"
    for entry_point, fault in [
        ("tools]\nx = acme_gone:X", "“x” .* package acme.* cannot be loaded: ModuleNotFoundError"),
        ("tools]\nx = acme:grant", "must be a support.connectors.plugins.Tool"),
        ("tools]\nrequest_refund = acme:GRANT", "one of the desk's tools"),
        ("gateways]\nacme = acme:half_a_gateway", "lacks the methods accepts, pay, find"),
    ]:
        install_package(f"[switchboard.{entry_point}")
        with pytest.raises(plugins.BrokenPlugin, match=fault):
            apps.get_app_config("turns").ready()
