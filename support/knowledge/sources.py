"""The files of one import, from a path or from uploads."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

from django.utils.translation import gettext_noop

from support.core.errors import Refused
from support.core.sheets import MAX_FILE_MIB, MIB

MAX_ARTICLES = 20_000
MARKDOWN_SUFFIXES = (".md", ".markdown")
SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx")
TOO_MANY = gettext_noop("One import may have %(limit)s articles at most. Split it and import each part.") % {
    "limit": f"{MAX_ARTICLES:,}"
}


@dataclass(frozen=True)
class Source:
    name: str
    """What a refusal calls it. Its ending says how to read it."""
    content: bytes

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()


def is_article_file(name: str) -> bool:
    """Whether a folder's file is imported. macOS leaves a ._NAME.md beside each file that it copies."""
    return name.lower().endswith(MARKDOWN_SUFFIXES) and not name.startswith(".")


def sources_at(path: Path) -> list[Source]:
    """A file, or the Markdown files in and below a folder."""
    try:
        root, files = (path, _files_below(path)) if path.is_dir() else (path.parent, iter([path]))
        found: list[Path] = []
        size = 0
        for file in files:
            found.append(file)
            size += file.stat().st_size
            if len(found) > MAX_ARTICLES:
                raise Refused(TOO_MANY)
            if size > MAX_FILE_MIB * MIB:
                raise Refused(f"{path} is larger than {MAX_FILE_MIB} MiB. Split it and import each part.")
        if not found:
            raise Refused(f"{path} holds no .md file. To import a CSV or xlsx file, name that file.")
        return [Source(str(file.relative_to(root)), file.read_bytes()) for file in sorted(found)]
    except OSError as error:
        raise Refused(f"{error.filename} cannot be read: {error.strerror}.") from None


def _files_below(folder: Path) -> Iterator[Path]:
    def stop(error: OSError) -> None:
        raise error  # os.walk would pass over the folder, and half of the articles would be imported.

    for parent, folders, names in os.walk(folder, onerror=stop):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (Path(parent, name) for name in names if is_article_file(name))
