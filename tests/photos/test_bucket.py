import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError
from django.test import Client

from support.conversations.revisions import redact_message
from support.environment.attachments import attachment_storage
from support.ops.logs import TextLines
from support.photos.models import DiscardedFile, Photo, StoredFile
from support.photos.sweeping import delete_discarded_files
from tests.backup.installs import command, empty_the_install
from tests.helpers.desk import browser_of
from tests.refunds.ledger import ago

from .pictures import picture, send, upload


class Bucket(BaseHTTPRequestHandler):
    """As much of S3 as a small file needs."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        objects, body = self.server.objects, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        is_allowed = self.server.key in self.headers["Authorization"] and "x-amz-acl" not in self.headers
        if is_allowed and self.command == "PUT":
            objects[self.path] = body
        content = objects.get(self.path, b"") if is_allowed and self.command in ("GET", "HEAD") else b""
        self.send_response(403 if not is_allowed else 200 if self.path in objects else 404)
        if is_allowed and self.command == "DELETE":
            objects.pop(self.path, None)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content if self.command == "GET" else b"")

    do_PUT = do_HEAD = do_DELETE = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def bucket(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Bucket) as server:
        server.objects, server.key = {}, "ours"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        variables = {
            "BUCKET": "desk",
            "ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "ACCESS_KEY": "ours",
        }
        for name, value in variables.items():
            monkeypatch.setenv(f"ATTACHMENTS_{name}", value)
        with pytest.raises(ImproperlyConfigured, match="ATTACHMENTS_SECRET_KEY must be too"):
            attachment_storage(demo=False)
        monkeypatch.setenv("ATTACHMENTS_SECRET_KEY", "secret")
        yield server
        server.shutdown()


def test_photos_move_into_a_bucket_and_stay_private_backed_up_and_erasable(
    desk, bucket, settings, tmp_path, caplog
):
    chat, olga, in_the_database = desk.chat(), browser_of(desk.olga), settings.STORAGES
    old = upload(chat).json()["id"]
    settings.STORAGES = in_the_database | {"default": attachment_storage(demo=False)}
    new = upload(chat, picture(colour="blue")).json()["id"]
    desk.model.will("I see.")
    send(chat, old, new)
    chat.until("turn.finished")

    def shown():
        return [olga.get(f"/photos/{pk}/").content for pk in (old, new)]

    both = shown()
    assert bucket.objects == {f"/desk/photos/{new}.jpg": both[1]}
    assert "Moved into the bucket: 1" in command("attachments", "move")
    assert (shown(), StoredFile.objects.count(), len(bucket.objects)) == (both, 0, 2)
    assert Client().get(f"/photos/{new}/").status_code == 302
    path = tmp_path / "a.backup"
    assert "2 attachments from the bucket" in command("backup", path)

    bucket.key = "another"
    assert (olga.get(f"/photos/{new}/").status_code, upload(chat).json()["code"]) == (503, "unavailable")
    with pytest.raises(CommandError, match=r"bucket cannot be used.*No backup was made"):
        command("backup", path)
    redact_message(chat.id, 1, by=desk.remy)
    delete_discarded_files()
    assert (Photo.objects.count(), len(bucket.objects)) == (0, 2)
    logged = [TextLines().format(each) for each in caplog.records if each.name.startswith("support.photos")]
    assert ["Check the ATTACHMENTS_ variables" in line for line in logged] == [True] * 3
    bucket.key = "ours"
    DiscardedFile.objects.update(due_at=ago(seconds=1))
    delete_discarded_files()
    assert (bucket.objects, DiscardedFile.objects.count()) == ({}, 0)

    empty_the_install()
    command("restore", path)
    olga.force_login(desk.olga)
    assert (shown(), len(bucket.objects)) == (both, 2)
    settings.STORAGES = in_the_database
    whole = path.read_bytes()
    for _ in range(2):
        with pytest.raises(CommandError, match="lacks attachments"):
            command("backup", path)
    assert (tmp_path / "a.backup.earlier").read_bytes() == whole != path.read_bytes()
