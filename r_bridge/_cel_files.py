"""Check that a CEL file is one, and is whole. affyio reads a truncated one without a word."""

import gzip
import re
import struct
import zlib
from pathlib import Path

_MAX_BYTES = 2**30


def fault_of(path: Path) -> str | None:
    """Return what is wrong with the file, if anything."""
    with path.open("rb") as file:
        compressed = file.read(2) == b"\x1f\x8b"  # Whatever its name says.
    try:
        with (gzip.open if compressed else open)(path, "rb") as file:
            start = file.read(2**20)
            is_text = start.startswith(b"[CEL]")
            binary = start.startswith(struct.pack("<ii", 64, 4))
            console = start.startswith(b"\x3b\x01") and b"affymetrix-calvin-intensity" in start[:60]
            if not (is_text or binary or console):
                return "not a CEL file"
            content = start + file.read(_MAX_BYTES)
        check = _text_is_whole if is_text else _binary_is_whole if binary else _console_is_whole
        if check(content):
            return None
    except (EOFError, gzip.BadGzipFile, zlib.error, struct.error):
        pass
    return "truncated or damaged"


def _text_is_whole(content: bytes) -> bool:
    start = re.search(rb"\[INTENSITY\]\s+NumberCells=(\d+)\s+CellHeader=.*\n", content)
    if start is None:
        return False
    end = content.find(b"[", start.end())
    cells = content[start.end() : end].rstrip()
    is_numbers = not cells.translate(None, b"0123456789.eE+- \t\r\n")
    return end > 0 and is_numbers and cells.count(b"\n") + 1 == int(start[1])


def _binary_is_whole(content: bytes) -> bool:
    n_columns, n_rows, n_cells = struct.unpack_from("<III", content, 8)
    at = 20
    for _ in ("header", "algorithm", "parameters"):
        at += 4 + struct.unpack_from("<I", content, at)[0]
    return bool(n_cells == n_columns * n_rows and len(content) >= at + 16 + 10 * n_cells)


def _console_is_whole(content: bytes) -> bool:
    """Follow the data sets, each of which says where the next one starts."""
    (group,) = struct.unpack_from(">I", content, 6)
    if _end_of_console_header(content) > group:
        return False
    _, at, n_sets = struct.unpack_from(">III", content, group)
    for _ in range(min(n_sets, 100)):
        _, at = struct.unpack_from(">II", content, at)
    return bool(n_sets and at <= len(content) + 1)


def _end_of_console_header(content: bytes) -> int:
    """Step through the header and those of the file's parents. affyio trusts their lengths."""
    at, n_headers = 10, 1

    def skip(*character_sizes: int) -> int:
        nonlocal at
        for size in character_sizes:
            (length,) = struct.unpack_from(">I", content, at)
            at += 4 + size * length
        return int(length)

    while n_headers:
        for _ in range(skip(1, 1, 2, 2, 0)):  # Type, id, date, locale, number of parameters.
            skip(2, 1, 2)
        n_headers += skip(0) - 1
    return at
