"""One OTLP/HTTP request, and what its answer means."""

import gzip
import logging
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import version

from django.utils.translation import gettext_noop
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)
from opentelemetry.proto.trace.v1.trace_pb2 import Span

from support.environment.monitoring import TraceReceiver
from support.refunds.gateways.base import NoAnswer
from support.refunds.gateways.transport import Answer, Faults, Transport

from .spans import key_values

logger = logging.getLogger(__name__)

PROTOBUF = "application/x-protobuf"
_FAULTS = Faults(
    slow=gettext_noop("The trace receiver did not answer in time."),
    unreachable=gettext_noop("The trace receiver could not be reached (%(error)s)."),
    too_large=gettext_noop("The trace receiver's answer was too large."),
)


class NotTaken(Exception):
    """These spans may be sent again later. The message is for staff, and quotes nothing of the receiver's."""

    def __init__(self, problem: str, retry_after: str = "") -> None:
        super().__init__(problem)
        self.wait_seconds = int(retry_after) if retry_after.isdecimal() and len(retry_after) < 9 else 0


class Rejected(Exception):
    """The receiver will never take this very request."""


def send(receiver: TraceReceiver, spans: Sequence[Span]) -> None:
    request = ExportTraceServiceRequest()
    of_resource = request.resource_spans.add()
    of_resource.resource.attributes.extend(key_values({"service.version": _version()} | receiver.resource))
    of_resource.scope_spans.add(scope={"name": "switchboard", "version": _version()}, spans=spans)
    body, headers = request.SerializeToString(), receiver.headers | {"content-type": PROTOBUF}
    if receiver.is_gzipped:
        body, headers["content-encoding"] = gzip.compress(body, 5), "gzip"
    transport = _transport(receiver.timeout)
    try:
        answer = transport.send("POST", receiver.url, headers, body, transport.deadline())
    except NoAnswer as silence:
        raise NotTaken(str(silence)) from None
    _check(answer)


def _check(answer: Answer) -> None:
    kind = answer.headers.get("content-type", "")
    if answer.status in (400, 413, 422):
        raise Rejected(answer.status)
    if not 200 <= answer.status < 300:
        problem = gettext_noop("The trace receiver answered with HTTP %(status)s.") % {
            "status": answer.status
        }
        raise NotTaken(problem, answer.headers.get("retry-after", ""))
    if kind.startswith("text/html"):  # A log-in page, say. Taken for success, it would swallow every trace.
        raise NotTaken(gettext_noop("The trace receiver's address leads to a web page."))
    if kind.startswith(PROTOBUF):
        with suppress(DecodeError):
            if count := ExportTraceServiceResponse.FromString(answer.body).partial_success.rejected_spans:
                logger.warning("The trace receiver dropped %s spans of a request that it took.", count)


@cache
def _transport(timeout: float) -> Transport:
    return Transport(_FAULTS, timeout)


@cache
def _version() -> str:
    return version("switchboard")
