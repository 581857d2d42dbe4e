"""The file: gzipped lines of JSON. The first is the header, and the last the SHA-256 of all before it."""

import gzip
import hashlib
import json
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, Literal

from pydantic import AwareDatetime, BaseModel, ValidationError

from support.core.errors import Refused

Write = Callable[[Any], None]

FORMAT = 1
MAX_LINE = 256 * 2**20
_START = b'{"switchboard_backup":'
_END = b'{"sha256":'
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


class Header(BaseModel):
    switchboard_backup: Literal[1]
    """The format."""
    release: str
    made_at: AwareDatetime
    database: str
    migrations: list[tuple[str, str]]
    rows: int


def damaged(how: str) -> Refused:
    return Refused(f"The backup is damaged: {how}. Copy it again, or use another.")


def too_new() -> Refused:
    return Refused("The backup was made by a newer release of Switchboard. Upgrade this install first.")


@contextmanager
def writing(path: Path) -> Iterator[Write]:
    """The file appears under its name only once it is whole and on disk. Only its owner can read it."""
    if path.exists() and not (path.is_file() and (path.stat().st_size == 0 or _is_backup(path))):
        raise Refused(f"{path} exists and is not a backup, so it is left alone. Choose another name.")
    digest = hashlib.sha256()
    with NamedTemporaryFile(dir=path.parent, prefix=f"{path.name}.", suffix=".part", delete=False) as file:
        try:
            with gzip.GzipFile("", "wb", compresslevel=1, fileobj=file) as packed:

                def write(record: Any) -> None:
                    if len(line := _encode(record).encode() + b"\n") > MAX_LINE:
                        raise Refused("Some rows are too large for a backup.")
                    digest.update(line)
                    packed.write(line)

                yield write
                packed.write(_last_line(digest.hexdigest()))
            file.flush()
            os.fsync(file.fileno())
            Path(file.name).replace(path)
        finally:
            Path(file.name).unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    os.fsync(folder)
    os.close(folder)


def read_header(path: Path) -> Header:
    if not _is_backup(path):
        raise Refused(f"{path} is not a Switchboard backup. Give it as it was made, not unpacked.")
    first: Any = next(records(path), {})
    if isinstance(version := first.get("switchboard_backup"), int) and version > FORMAT:
        raise too_new()
    try:
        return Header.model_validate(first)
    except ValidationError:
        raise damaged("its header cannot be read") from None


def verify(path: Path) -> None:
    for _ in _lines(path):
        pass


def records(path: Path) -> Iterator[Any]:
    """The header first. It ends only if the checksum is right."""
    for line in _lines(path):
        try:
            yield json.loads(line)
        except ValueError:
            raise damaged("a line cannot be read") from None


def _lines(path: Path) -> Iterator[bytes]:
    digest = hashlib.sha256()
    try:
        with gzip.open(path) as packed:
            while line := packed.readline(MAX_LINE):
                if line.startswith(_END):
                    if line != _last_line(digest.hexdigest()) or packed.read(1):
                        raise damaged("its checksum is wrong")
                    return
                digest.update(line)
                yield line
    except EOFError:
        pass
    except (zlib.error, gzip.BadGzipFile):
        raise damaged("it cannot be unpacked") from None
    raise damaged("it is cut short")


def _last_line(digest: str) -> bytes:
    return b'%b"%b"}\n' % (_END, digest.encode())


def _is_backup(path: Path) -> bool:
    try:
        with gzip.open(path) as packed:
            return packed.read(len(_START)) == _START
    except (EOFError, zlib.error, gzip.BadGzipFile):
        return False
