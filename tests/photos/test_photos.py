from datetime import timedelta
from io import BytesIO
from uuid import uuid4

import pytest
from django.test import Client
from django.utils import timezone
from PIL import Image

from support.chat.models import ChatSettings
from support.conversations.blocking import block
from support.conversations.models import Conversation, Event
from support.conversations.revisions import redact_message
from support.conversations.tokens import token_for
from support.core import limits
from support.core.errors import Refused
from support.photos import actions
from support.photos.cleaning import MAX_BYTES, clean
from support.photos.models import Photo, StoredFile
from support.photos.sweeping import delete_unsent_photos
from tests.helpers.clients import fetch
from tests.helpers.desk import browser_of, settle
from tests.helpers.queue import row

from .pictures import held_upright, holder_of, picture, send, upload


def pixels(upload):
    return Image.open(BytesIO(clean(upload).jpeg))


@pytest.mark.parametrize("kind", ["JPEG", "MPO", "PNG", "WEBP"])
def test_a_photo_is_turned_upright_and_keeps_nothing_but_its_pixels(kind):
    given = held_upright(kind=kind) + b"<script>SECRET</script>"
    jpeg, *size = clean(given)
    top, bottom = (pixels(given).getpixel((20, y)) for y in (5, 55))
    assert (size, top[0] > 200, bottom[2] > 200) == ([40, 60], True, True)
    assert b"SECRET" not in jpeg


@pytest.mark.parametrize(
    ("given", "grey"),
    [
        (picture("PNG", mode="RGBA", colour=(0, 0, 0, 0)), 255),
        (picture("PNG", mode="P", colour=0, transparency=0), 255),
        (picture("PNG", mode="I;16", colour=2**15), 128),
        (picture(mode="CMYK", colour=(0, 0, 0, 255), progressive=True), 0),
    ],
    ids=["clear", "palette", "deep", "cmyk"],
)
def test_an_unusual_photo_keeps_its_shade(given, grey):
    assert pixels(given).getpixel((5, 5)) == (grey,) * 3


def test_a_progressive_jpeg_is_taken_unless_it_has_endless_scans():
    Image.new("RGB", (60, 40)).save(file := BytesIO(), "JPEG", progressive=True)
    body = file.getvalue()[:-2]
    assert pixels(body + b"\xff\xd9").size == (60, 40)
    with pytest.raises(Refused, match="damaged"):
        clean(body + body[body.rindex(b"\xff\xda") :] * 100 + b"\xff\xd9")


def test_a_large_photo_is_shrunk():
    assert pixels(picture(size=(9000, 2))).size == (2048, 1)


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda: b"", "JPEG, PNG or WebP"),
        (lambda: b'<svg xmlns="http://www.w3.org/2000/svg"/>', "JPEG, PNG or WebP"),
        (lambda: picture("GIF"), "JPEG, PNG or WebP"),
        (lambda: b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "Save it as a JPEG"),
        (lambda: picture(size=(600, 600))[:2000], "damaged"),
        (lambda: picture("PNG", (6000, 5000), "1", 0), "25 megapixels"),
        (lambda: picture() + bytes(MAX_BYTES), "10 MB"),
    ],
    ids=["empty", "svg", "gif", "heic", "cut", "pixels", "bytes"],
)
def test_what_is_not_a_usable_photo_is_refused_with_the_reason(make, said):
    with pytest.raises(Refused, match=said):
        clean(make())


def test_c9_a_photo_is_served_to_its_customer_and_to_staff_only(desk, model):
    model.will("I see.")
    chat, other = desk.chat(), desk.anonymous_chat()
    photo, client_id = upload(chat).json(), uuid4()
    path, staff_path = f"/chat/photos/{photo['id']}/", f"/photos/{photo['id']}/"
    assert browser_of(desk.olga).get(staff_path).status_code == 404  # Not until it is sent.
    send(other, photo["id"])
    send(other, str(uuid4()))
    assert other.until("error", code="not_found")["text"] == other.until("error")["text"]
    send(chat, photo["id"], client_id=client_id)
    assert chat.until("message", has_no_words=True)["photos"] == [photo]
    send(chat, photo["id"], client_id=client_id)
    send(chat, photo["id"], text="The same photo again")
    assert chat.until("error")["id"] != str(client_id)
    assert Event.objects.filter(kind="customer").count() == 1

    own = holder_of(chat).get(path)
    assert (own["Content-Type"], own["Cache-Control"]) == ("image/jpeg", "private, no-store")
    assert browser_of(desk.olga).get(staff_path).content == own.content
    theirs, missing = (holder_of(other).get(each) for each in (path, f"/chat/photos/{uuid4()}/"))
    assert (theirs.status_code, theirs.content) == (404, missing.content)
    assert Client().get(f"{path}?token={token_for(chat.id)}").status_code == 401
    assert [each.get(staff_path).status_code for each in (Client(), browser_of(desk.edda))] == [302, 403]


def test_each_limit_refuses_in_words(desk, monkeypatch):
    chat, blocked, fast = desk.chat(), desk.anonymous_chat(), desk.chat()
    monkeypatch.setattr(actions, "MAX_IN_A_CONVERSATION", 5)
    ids = [upload(chat).json()["id"] for _ in range(5)]
    assert upload(chat).json()["detail"] == "A conversation may have at most 5 photos."
    send(chat, *ids)
    assert chat.until("error")["text"] == "A message may have at most 4 photos."
    assert holder_of(chat).delete(f"/chat/photos/{ids[0]}/").status_code == 204
    assert upload(chat).status_code == 201

    statuses = [upload(fast, b"junk").status_code for _ in range(limits.PHOTOS.per_minute + 1)]
    assert statuses[-2:] == [415, 429]
    block(Conversation.objects.get(pk=blocked.id).customer, by=desk.olga)
    assert upload(blocked).json()["code"] == "blocked"
    ChatSettings.objects.create(pk=1, allows_photos=False)
    assert upload(desk.chat()).json()["code"] == "not_allowed"
    assert Photo.objects.count() == StoredFile.objects.count() == 5


def test_guests_share_a_daily_cap_that_does_not_touch_known_customers(desk, monkeypatch):
    monkeypatch.setattr(actions, "MAX_FROM_GUESTS_A_DAY", 1)
    first, second, cleos = (row(chat) for chat in (desk.anonymous_chat(), desk.anonymous_chat(), desk.chat()))
    for conversation in (cleos, first, cleos):
        actions.add_photo(conversation, picture("PNG"))
    with pytest.raises(Refused, match="more photos today"):
        actions.add_photo(second, picture("PNG"))
    Photo.objects.update(uploaded_at=timezone.now() - timedelta(hours=25))
    actions.add_photo(second, picture("PNG"))


def test_the_approver_and_the_operator_see_them(desk, model):
    chat, refund = desk.request_refund(800)
    photo = actions.add_photo(row(chat), picture("PNG"))
    model.will("Thank you.")
    actions.post_with_photos(chat.id, "", uuid4(), [photo.pk])
    olga, shown = browser_of(desk.olga), f'<img src="/photos/{photo.pk}/"'
    assert shown in olga.get(f"/console/approvals/waiting/{refund.pk}/").text.partition('id="thread"')[0]
    assert shown in olga.get(f"/console/inbox/open/{chat.id}/").text


def test_only_a_customer_may_send_a_body_of_a_photos_size(desk):
    url, own = f"{desk.url}/chat/photos/", {"Authorization": f"Bearer {token_for(desk.chat().id)}"}
    large = picture() + bytes(3 * 2**20)
    assert (fetch(url, data=large, headers=own)[0], fetch(url, data=large)[0]) == (201, 413)
    status, body = fetch(url, data=bytes(MAX_BYTES + 1), headers=own)
    assert (status, "10 MB" in body) == (413, True)


def test_redacted_and_forgotten_photos_are_deleted_with_their_files(desk, model):
    model.will("One.", "Two.")
    chat = desk.chat()
    redacted, kept, forgotten, fresh = (upload(chat).json()["id"] for _ in range(4))
    for each in (redacted, kept):
        send(chat, each, text="Look")
        chat.until("turn.finished")
    settle()
    holder_of(chat).delete(f"/chat/photos/{kept}/")
    redact_message(chat.id, 1, by=desk.remy)
    Photo.objects.filter(pk__in=[kept, forgotten]).update(uploaded_at=timezone.now() - timedelta(hours=25))
    delete_unsent_photos()
    assert {file.name for file in StoredFile.objects.all()} == {
        f"photos/{each}.jpg" for each in (kept, fresh)
    }
    Conversation.objects.all().delete()
    assert not StoredFile.objects.exists()
