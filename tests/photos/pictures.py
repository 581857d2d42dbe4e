"""Photos as phones save them, and the calls that carry them."""

import json
from io import BytesIO
from uuid import uuid4

from django.test import Client
from PIL import ExifTags, Image

from support.conversations.tokens import token_for


def picture(kind="JPEG", size=(60, 40), mode="RGB", colour="red", **options):
    Image.new(mode, size, colour).save(saved := BytesIO(), kind, **options)
    return saved.getvalue()


def held_upright(size=(60, 40), kind="JPEG"):
    """Stored on its side, with a tag that says so. Turned upright, its red half is on top."""
    image, exif = Image.new("RGB", size, "blue"), Image.Exif()
    image.paste("red", (0, 0, size[0] // 2, size[1]))
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Make] = 6, "SECRET"
    more = {"save_all": True, "append_images": [Image.new("RGB", (8, 8))]} if kind == "MPO" else {}
    image.save(saved := BytesIO(), kind, exif=exif, comment="SECRET", **more)
    return saved.getvalue()


def holder_of(chat):
    return Client(headers={"Authorization": f"Bearer {token_for(chat.id)}"})


def upload(chat, content=None):
    return holder_of(chat).post("/chat/photos/", content or picture(), content_type="image/jpeg")


def send(chat, *photo_ids, text="", client_id=None):
    frame = {"type": "message", "id": str(client_id or uuid4()), "text": text, "photos": photo_ids}
    chat.socket.send(json.dumps(frame))
