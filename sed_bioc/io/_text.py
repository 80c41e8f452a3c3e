"""Open text files, and say which file an error is about."""

import bz2
import csv
import errno
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TextIO

from .._core.errors import InputError

PathOrText = str | PathLike[str]

_OPENERS: dict[str, Callable[..., TextIO]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}

MISSING = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>"]
"""What stands for no value. `None` is not among them, because it can name a class."""


@dataclass(frozen=True)
class Options:
    """What a user said about a file. `sb.read` describes each item."""

    samples_in: str | None = None
    id_column: str | None = None
    label_column: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    encoding: str = "utf-8-sig"
    cdf: PathOrText | None = None


def existing(path: PathOrText) -> Path:
    """Return the path of a file or folder that is there."""
    path = Path(path).expanduser()
    if not path.exists():
        raise FileNotFoundError(errno.ENOENT, "No such file or folder", str(path))
    return path


def format_suffix(path: Path) -> str:
    """Return the lower-case extension that stands before any compression's."""
    return (path.with_suffix("") if path.suffix.lower() in _OPENERS else path).suffix.lower()


def open_text(path: Path, options: Options) -> TextIO:
    """Open a plain or compressed text file, with any line endings."""
    return _OPENERS.get(path.suffix.lower(), open)(path, "rt", encoding=options.encoding)


def is_blank(line: str) -> bool:
    """Whether a line has no cell with anything in it."""
    return not line.lstrip(' \t\n,;"\x1a')


def split_line(line: str, separator: str = "\t") -> list[str]:
    """Return a line's cells, without the empty ones at its end."""
    return trimmed(next(csv.reader([line], delimiter=separator), []))


def trimmed(row: list[str]) -> list[str]:
    """Strip each cell, and drop the empty cells at the end."""
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn what goes wrong with a file's content into an error that starts with its name."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except UnicodeError as error:
        raise InputError(
            f"{path}: This is not UTF-8 text. Save it as UTF-8, or name its encoding with "
            "encoding= (--encoding), such as cp1252 or utf-16."
        ) from error
    except (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error, csv.Error) as error:
        raise InputError(f"{path}: The file is truncated or damaged ({error}).") from error
