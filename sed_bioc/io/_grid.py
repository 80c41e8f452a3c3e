"""The body of any text format: rows of a few text cells and many numbers."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd

from .._core.errors import InputError
from .._core.expression import MAX_GENES
from .._core.parallel import map_blocks
from ._numbers import MISSING_NUMBERS, is_text, number_marks
from ._text import is_blank, trimmed

_BLOCK_CHARACTERS = 2**22


@dataclass(frozen=True)
class Layout:
    """The columns' names, and which of them hold text and numbers. The first text names a row."""

    separator: str
    header: Sequence[str]
    text: Sequence[int]
    numbers: Sequence[int]


@dataclass(frozen=True)
class Grid:
    """The text columns, by position, and the numbers, with a row for each column of the file."""

    text: pd.DataFrame
    values: np.ndarray


def read_grid(lines: Iterable[str], layout: Layout, decimal: str | None) -> Grid:
    """Parse the rows with pandas, in blocks and on several threads."""
    if not layout.numbers:
        raise InputError("The table has no column of numbers.")
    if len(layout.header) > MAX_GENES:
        raise InputError(f"The table has over {MAX_GENES:,} columns.")
    rows = (line for line in lines if not is_blank(line))
    head = take_head(rows)
    if not head:
        raise InputError("The table has a header and no rows.")
    sample = (trimmed(row) for row in csv.reader(head, delimiter=layout.separator))
    cells = (row[k] for row in sample for k in layout.numbers if k < len(row))
    marks = number_marks(cells, layout.separator, decimal)
    blocks = _blocks(chain(head, rows), len(layout.header))
    parts = list(map_blocks(lambda block: _parse(block, layout, *marks), blocks, "Reading"))
    return Grid(
        pd.concat([part.text for part in parts], ignore_index=True),
        np.concatenate([part.values for part in parts], axis=1),
    )


def take_head(lines: Iterator[str]) -> list[str]:
    """Take enough of the first lines to learn a table's layout from."""
    head, size = [], 0
    for line in lines:
        head.append(line)
        size += len(line)
        if len(head) >= 300 or (size > 2**16 and len(head) >= 40) or size > 2**21:
            break
    return head


def _blocks(lines: Iterator[str], n_columns: int) -> Iterator[list[str]]:
    """Group lines. pandas pays for each column of a block, so wide tables get large blocks."""
    limit = min(max(_BLOCK_CHARACTERS, 12_000 * n_columns), 2**25)
    block, size, in_quotes = [], 0, False
    for line in lines:
        block.append(line)
        size += len(line)
        in_quotes ^= '"' in line and line.count('"') % 2 == 1
        # A quoted cell can span lines. One that never ends is a stray mark, as in 5" end.
        if size > limit * (1 + in_quotes):
            yield block
            block, size, in_quotes = [], 0, False
    if block:
        yield block


def _parse(lines: list[str], layout: Layout, decimal: str, thousands: str | None) -> Grid:
    separator, n_gaps = layout.separator, len(layout.header) - 1
    plain = all(
        line.count(separator) == n_gaps and ('"' not in line or line.count('"') % 2 == 0)
        for line in lines
    )
    text = "".join(lines) if plain else _rectangular(lines, layout)
    if "\0" in text:
        raise InputError("The file is damaged: it holds zero bytes.")
    try:
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=separator,
            header=None,
            # The space keeps a gene called NA from counting as missing.
            converters=dict.fromkeys(layout.text, " {}".format),
            na_values=MISSING_NUMBERS,
            keep_default_na=False,
            skipinitialspace=separator != " ",
            decimal=decimal,
            thousands=thousands,
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        raise InputError(f"The table has a misplaced quote ({error}).") from error
    if frame.shape[1] != len(layout.header) or (plain and len(frame) != len(lines)):
        raise InputError(f"The rows do not fit the header's {len(layout.header):,} columns.")
    numbers = frame.iloc[:, list(layout.numbers)]
    for column, kind in numbers.dtypes.items():
        if kind.kind not in "iuf":
            raise InputError(_describe_text(frame, column, layout, decimal))
    return Grid(frame[list(layout.text)].map(str.strip), numbers.to_numpy(float).T)


def _rectangular(lines: list[str], layout: Layout) -> str:
    """Rewrite rows to the header's width. pandas would fill up a short row without a word."""
    width, rewritten = len(layout.header), io.StringIO()
    writer = csv.writer(rewritten, delimiter=layout.separator)
    needed = max(layout.numbers) + 1
    for row in csv.reader(lines, delimiter=layout.separator):
        name = row[min(layout.text[0], len(row) - 1)][:40]
        if any(
            "\n" in cell and cell.count(layout.separator) >= needed - 2 > 0 for cell in row[:20]
        ):
            raise InputError(f"Row {name!r} opens a quote that it does not close.")
        if len(row) < needed or any(cell.strip() for cell in row[width:]):
            cause = "is truncated" if len(row) < needed else "has a separator in an unquoted cell"
            raise InputError(
                f"Row {name!r} has {len(trimmed(row)):,} cells, and the header has {width:,}. "
                f"Perhaps the file {cause}."
            )
        writer.writerow(row[:width] + [""] * (width - len(row)))
    return rewritten.getvalue()


def _describe_text(frame: pd.DataFrame, column: int, layout: Layout, decimal: str) -> str:
    cells = frame[column].dropna().astype(str)
    bad = cells[cells.map(is_text)]
    advice = "Correct it, or leave the cell empty."
    if bad.empty:
        bad = cells[cells.str.contains("," if decimal == "." else ".", regex=False)]
        bad = cells if bad.empty else bad
        advice = f"Other cells have {decimal!r} as the decimal mark. Use one mark throughout."
    row = frame.at[bad.index[0], layout.text[0]].strip()
    return (
        f"{bad.iloc[0]!r} in row {row!r}, column {layout.header[column]!r} is not a number. "
        + advice
    )
