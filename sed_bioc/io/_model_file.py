"""Model files: a zip archive of `model.json` and NumPy arrays. `docs/files.md` has the format."""

import json
import zlib
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import numpy as np
import pandas as pd
import sklearn
from numpy.lib import format as npy
from scipy import sparse

import sed_bioc

from .._core.classifier import ExpressionClassifier
from .._core.errors import InputError
from ._text import PathOrText, existing, reading
from ._write import replacing

FORMAT, VERSION = "sed-bioc model", 1
_ESTIMATORS = ("PanelClassifier", "SEDClassifier", "SEDNaiveBayes", "SEDNeighbors")
_MAX_BYTES = 2**33
_DAMAGE = (BadZipFile, EOFError, zlib.error, NotImplementedError, RuntimeError, OSError)
_NONSENSE = (AttributeError, LookupError, TypeError, ValueError)


def save(model: ExpressionClassifier, path: PathOrText) -> None:
    """Write a fitted model, whole or not at all."""
    with replacing(Path(path)) as draft, draft.open("wb") as file:
        write_model(model, file)


def write_model(model: ExpressionClassifier, file: BinaryIO) -> None:
    """Write a fitted model to an open file."""
    name = type(model).__name__
    if name not in _ESTIMATORS:
        raise InputError(f"Only {', '.join(_ESTIMATORS)} can be saved, not {name}.")
    manifest = {
        "format": FORMAT,
        "format_version": VERSION,
        "versions": {m.__name__: m.__version__ for m in (sed_bioc, np, sklearn)},
        "estimator": name,
        "parameters": {key: _plain(value) for key, value in model.get_params().items()},
        "classes": _plain(model.classes_),
        "genes": _plain(getattr(model, "feature_names_in_", None)),
        "n_genes": model.n_features_in_,
        "n_unlabelled": model.n_unlabelled_,
        "layer": model.layer_,
        "use_raw": bool(model.use_raw_),
        "state": model._state(),
    }
    with ZipFile(file, "w") as archive:

        def store(value: Any) -> Any:
            if sparse.issparse(value):
                return {"$csr": [value.data, value.indices, value.indptr], "shape": value.shape}
            if isinstance(value, np.generic):
                return value.item()
            member = f"{len(archive.filelist)}.npy"
            with archive.open(member, "w", force_zip64=True) as entry:
                npy.write_array(entry, value, allow_pickle=False)
            return {"$array": member}

        text = json.dumps(manifest, default=store, ensure_ascii=False)
        archive.writestr("model.json", text, ZIP_DEFLATED, compresslevel=1)


def load(path: PathOrText) -> ExpressionClassifier:
    """Read a model that `model.save` wrote, in Python or in R. No code in the file is run."""
    path = existing(path)
    with reading(path), path.open("rb") as file:
        return read_model(file)


def read_model(file: BinaryIO) -> ExpressionClassifier:
    """Read a model from an open file."""
    try:
        with ZipFile(file) as archive:
            return _build(_read_manifest(archive))
    except InputError:
        raise
    except _DAMAGE + _NONSENSE as error:
        raise InputError(f"This is not a model file, or it is damaged ({error}).") from error


def _read_manifest(archive: ZipFile) -> dict[str, Any]:
    if sum(member.file_size for member in archive.filelist) > _MAX_BYTES:
        raise InputError(f"The model unpacks to more than the limit of {_MAX_BYTES >> 30} GiB.")
    text = archive.read("model.json")
    header = json.loads(text)
    if header["format"] != FORMAT:
        raise ValueError(f"its format is {header['format']!r}")
    if header["format_version"] > VERSION:
        raise InputError(
            f"The model has format {header['format_version']}, and this sed-bioc reads up to "
            f"format {VERSION}. Upgrade sed-bioc."
        )

    def restore(item: dict[str, Any]) -> Any:
        if "$array" in item:
            # Reading the member whole is what checks its CRC.
            return npy.read_array(BytesIO(archive.read(item["$array"])), allow_pickle=False)
        if "$csr" in item:
            matrix = sparse.csr_array(tuple(item["$csr"]), shape=tuple(item["shape"]))
            matrix.check_format()
            return matrix
        return item

    return dict(json.loads(text, object_hook=restore))


def _build(manifest: dict[str, Any]) -> ExpressionClassifier:
    if manifest["estimator"] not in _ESTIMATORS:
        raise InputError(f"This sed-bioc has no {manifest['estimator']!r}. Upgrade sed-bioc.")
    model: ExpressionClassifier = getattr(sed_bioc, manifest["estimator"])(**manifest["parameters"])
    model.classes_ = pd.Index(manifest["classes"]).to_numpy()
    model.n_features_in_, model.n_unlabelled_ = manifest["n_genes"], manifest["n_unlabelled"]
    model.layer_, model.use_raw_ = manifest["layer"], manifest["use_raw"]
    if manifest["genes"] is not None:
        model.feature_names_in_ = np.array(manifest["genes"], object).reshape(manifest["n_genes"])
    model._restore(manifest["state"])
    return model


def _plain(value: Any) -> Any:
    """Return a parameter as JSON can hold it. A random generator has done its work."""
    if isinstance(value, np.random.Generator | np.random.RandomState):
        return None
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return [_plain(item) for item in value] if pd.api.types.is_list_like(value) else value
