"""An OTLP/HTTP receiver on loopback, which decodes what it is sent with OpenTelemetry's own messages."""

import gzip
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest


def attributes_of(message):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in message.attributes}


class OtlpReceiver(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.statuses = deque()
        """Its next answers, before it goes back to 200."""
        self.pause = None
        self.calls, self.taken = [], []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    @property
    def spans(self):
        return [span for each in self.taken for span in each.resource_spans[0].scope_spans[0].spans]

    def stop(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.calls.append((self.path, self.headers))
        if self.server.pause:
            self.server.pause.hold()
        status = self.server.statuses.popleft() if self.server.statuses else 200
        if status == 200:
            plain = gzip.decompress(body) if self.headers["Content-Encoding"] == "gzip" else body
            self.server.taken.append(ExportTraceServiceRequest.FromString(plain))
        self.send_response(status)
        self.send_header("Content-Type", "application/x-protobuf")
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *args):
        pass
