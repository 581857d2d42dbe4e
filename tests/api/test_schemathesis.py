"""Every call in the OpenAPI file, with generated input. FUZZ_EXAMPLES=50 makes it a long run."""

import json
import os
from urllib.parse import quote
from uuid import uuid4

import pytest
import schemathesis
from django.core.wsgi import get_wsgi_application
from hypothesis import HealthCheck, Phase, given
from hypothesis import settings as hypothesis_settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from agents_app.definitions.models import Provider
from support.accounts.roles import ROLES
from support.studio.models import Publication

from .test_resources import in_process

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 2))
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
# What a database or an encoder chokes on, and a generator seldom makes.
AWKWARD = ["a\0", "a\ud800", 10**30, float("nan")]
if EXAMPLES > 2:
    AWKWARD += [
        -(2**63),
        2**31,
        "1e999999999",
        "1e-999999999",
        "9" * 5000,
        "0001-01-01T00:00+23:59",
        "²",
        "%",
        "",
    ]


@pytest.fixture
def real(desk, settings):
    """Gives the parameters of a path that lead to a row, without which most calls would end at a 404."""
    settings.RATE_LIMIT_FACTOR = 10**6
    chat, refund = desk.request_refund(800)
    Provider.objects.all().delete()  # No model is asked from here on.
    publication = Publication.objects.create(team=desk.team, baseline=desk.team.live_release, state="dropped")
    ids = {"conversations": chat.id, "transcripts": chat.id, "refunds": refund.pk, "teams": publication.pk}
    ids |= {"approvals": refund.approval_id, "customers": desk.cleo.pk}

    def real(path):
        values = {"id": ids.get(path.split("/")[3]), "slug": "shop", "number": 1, "order_id": "ORD-2"}
        return {
            name: value if isinstance(value, int) else str(value)
            for name, value in values.items()
            if f"{{{name}}}" in path
        }

    return real


def test_generated_calls_get_answers_that_the_description_allows(desk, real):
    headers = {"Authorization": f"Bearer {desk.api(*ROLES).key}"}
    schema, succeeded = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", get_wsgi_application()), set()
    operations = [result.ok() for result in schema.get_all_operations()]
    for operation in operations:
        cases = operation.as_strategy(path_parameters=real(operation.path))
        if EXAMPLES > 2:
            cases |= operation.as_strategy(
                path_parameters=real(operation.path), generation_mode=schemathesis.GenerationMode.NEGATIVE
            )

        @given(cases)
        @hypothesis_settings(
            max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=HealthCheck
        )
        def call(case):
            case.path_parameters = real(case.path)
            response = case.call_and_validate(headers=headers | {"Host": "localhost"}, checks=CHECKS)
            if response.status_code < 300:
                succeeded.add(case.operation.label)

        call()
    assert len(succeeded) > len(operations) * 0.6


def test_no_awkward_value_in_any_place_gives_a_500(desk, real):
    client, faults = in_process(desk.api(*ROLES)), []
    description = client.get("/api/v1/openapi.json").json()
    for template, calls in description["paths"].items():
        for method, call in calls.items():
            for value in AWKWARD:
                for path, body in _variants(template, call, real(template), description, value):
                    data = json.dumps(body) if body is not None else ""
                    if client.generic(method, path, data, "application/json").status_code >= 500:
                        faults.append(ascii((method, path, body))[:200])
    assert faults == []


def _variants(template, call, parameters, description, value):
    """The call as it would succeed, with the value in one place after another."""
    in_url, path = quote(str(value), safe="", errors="surrogatepass"), template.format(**parameters)
    if isinstance(value, str | int):
        for each in call["parameters"]:
            if each["in"] == "path":
                yield template.format(**parameters | {each["name"]: in_url}), None
            else:
                yield f"{path}?{each['name']}={in_url}", None
    if content := call.get("requestBody", {}).get("content", {}).get("application/json"):
        fine = {"customer": {"external_id": "cleo"}, "external_id": "cleo", "id": str(uuid4()), "text": "Hi"}
        fine |= {"order": "ORD-2", "amount": "1", "reason": "Broken", "score": 1, "orders": [{}]}
        schemas = description["components"]["schemas"]
        schema = content["schema"].get("allOf", [content["schema"]])[0]
        schema = schemas.get(schema.get("$ref", "").rpartition("/")[2], schema)
        body = {name: fine[name] for name in schema.get("required", ())}
        for name in schema.get("properties", ["tier"]):
            yield path, body | {name: {"tier": value} if name == "context" else value}
        yield path, body | {str(value): 1}
