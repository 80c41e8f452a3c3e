"""AnnData's own files."""

from pathlib import Path

import anndata
from anndata import AnnData

from .._core.errors import InputError
from .._core.names import repeated_names_allowed
from ._text import Options


def read_h5ad(path: Path, options: Options) -> AnnData:
    """Read a whole h5ad file, or a zarr store, into memory."""
    try:
        with repeated_names_allowed():
            return anndata.read_zarr(path) if path.is_dir() else anndata.read_h5ad(path)
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"The file is truncated, damaged or no AnnData ({error}).") from error
