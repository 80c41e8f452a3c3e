"""Results go to standard output or a file, and everything else to standard error."""

from __future__ import annotations

import sys
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from .._core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd
    from anndata import AnnData

TABLES = (".csv", ".tsv", ".h5ad")


def note(message: str) -> None:
    """Tell the user something that is not the result."""
    print(message, file=sys.stderr, flush=True)


def check_target(
    target: Path | None, inputs: Iterable[Path | None], suffixes: Collection[str] = TABLES
) -> None:
    """Refuse, before any work, a file that cannot be written or that is an input."""
    if target is None:
        return
    if target.exists() and any(path and path.exists() and target.samefile(path) for path in inputs):
        raise InputError(f"{target} is an input of this command. Write to another file.")
    if suffixes and target.suffix.lower() not in suffixes:
        raise InputError(f"{target} must end in one of {', '.join(suffixes)}.")
    if target.is_dir() or not target.parent.is_dir():
        raise InputError(f"{target} must be a file in a folder that exists.")


def emit(table: pd.DataFrame, target: Path | None, adata: AnnData | None = None) -> None:
    """Write a table. In h5ad, a table about the samples of `adata` joins their annotations."""
    from ..io._write import write_result, write_table

    if target is not None:
        write_result(table, target, adata)
        note(f"Wrote {target}")
    elif sys.stdout.isatty():
        print(table.to_string(index=any(table.index.names), float_format="{:.4g}".format))
    else:
        write_table(table, sys.stdout, "\t")
