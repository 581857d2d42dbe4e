"""Turn an upload into a plain JPEG made of its pixels alone."""

import re
import threading
from io import BytesIO
from typing import TYPE_CHECKING, NamedTuple

from django.utils.translation import gettext as _

from support.core.errors import Refused

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_MEGABYTES = 10
MAX_BYTES = MAX_MEGABYTES * 2**20
MAX_MEGAPIXELS = 25
MAX_JPEG_MEGAPIXELS = 52
"""More, because a JPEG is decoded at a fraction of its size."""
LONGEST_SIDE = 2048
MAX_SCANS = 60
"""A JPEG has a dozen or so. Each is a pass over every pixel, and takes only a few bytes to ask for."""
_SCAN = re.compile(rb"\xff\xda\x00[\x08\x0a\x0c\x0e][\x01-\x04]")
_HEIF_BRANDS = (b"heic", b"heix", b"hevc", b"heim", b"heis", b"mif1", b"msf1")

_decoders = threading.Semaphore(2)  # Each may hold a few hundred megabytes.


class Cleaned(NamedTuple):
    jpeg: bytes
    width: int
    height: int


def too_large() -> Refused:
    message = _("This photo is too large. The limit is %(limit)s MB.")
    return Refused(message % {"limit": MAX_MEGABYTES}, code="too_large")


def clean(upload: bytes) -> Cleaned:
    if len(upload) > MAX_BYTES:
        raise too_large()
    if upload[4:8] == b"ftyp" and upload[8:12] in _HEIF_BRANDS:
        message = _(
            "We cannot open HEIC photos. Save it as a JPEG, or take a screenshot of it, and add that."
        )
        raise Refused(message, code="unsupported")
    picture = _open(upload)
    if len(_SCAN.findall(upload)) > MAX_SCANS:
        raise _damaged()
    with _decoders:
        try:
            pixels = _pixels_of(picture)
        except Exception:  # Pillow's decoders raise errors of many kinds.
            raise _damaged() from None
        pixels.save(jpeg := BytesIO(), "JPEG", quality=85)
    return Cleaned(jpeg.getvalue(), *pixels.size)


def _damaged() -> Refused:
    return Refused(_("This photo is damaged. Please choose another."), code="unsupported")


def _open(upload: bytes) -> "Image":
    """Reads only the header."""
    from PIL import Image

    try:
        picture = Image.open(BytesIO(upload), formats=["JPEG", "PNG", "WEBP"])
    except Image.DecompressionBombError:
        raise _too_many_pixels(MAX_MEGAPIXELS) from None
    except Exception:
        raise Refused(_("Please choose a JPEG, PNG or WebP photo."), code="unsupported") from None
    # A phone's JPEG with a depth or gain map counts as MPO.
    limit = MAX_JPEG_MEGAPIXELS if picture.format in ("JPEG", "MPO") else MAX_MEGAPIXELS
    if picture.width * picture.height > limit * 10**6:
        raise _too_many_pixels(limit)
    return picture


def _too_many_pixels(limit: int) -> Refused:
    message = _("This photo is too large. The limit is %(limit)s megapixels.")
    return Refused(message % {"limit": limit}, code="too_large")


def _pixels_of(picture: "Image") -> "Image":
    from PIL import Image, ImageOps

    scale = min(1, LONGEST_SIDE / max(picture.size))
    picture.draft("RGB", (max(1, int(picture.width * scale)), max(1, int(picture.height * scale))))
    ImageOps.exif_transpose(picture, in_place=True)
    if picture.mode == "I;16":  # Converting it as it is would clip it to white.
        picture = picture.point(lambda value: value / 256)
    picture = picture.convert("RGBA")
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    # A new image, since Pillow would carry the old one's comment over.
    pixels = Image.new("RGB", picture.size, "white")
    pixels.paste(picture, mask=picture)
    return pixels
