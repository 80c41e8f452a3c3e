"""Find out which chip some CEL files are, and load a definition that fits it."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from . import RError
from ._cel_files import fault_of
from ._session import RFailure, call

_NEEDS_OLIGO = re.compile(r"(?i)[-_]st([-_]v\d)?$|^(HTA|MTA|RTA|Clariom)")
_CUSTOM_SUFFIX = r"([a-z]{2,4}(entrezg|ens[egt]|refseq|ug|vega[egt]|gencode[egt])[\d.]*)?"


@dataclass(frozen=True)
class Chip:
    """A type of array, as CEL headers give it."""

    name: str
    columns: int
    rows: int

    def __str__(self) -> str:
        return f"{self.name} ({self.columns} × {self.rows})"


@dataclass(frozen=True)
class Definition:
    """A chip definition that R holds under `key`."""

    key: str
    probe_sets: list[str]


def chip_of(files: Sequence[Path]) -> Chip:
    """Return the one chip of these files, or list them by fault or by chip."""
    refuse_faults(files, fault_of)
    by_chip: dict[Chip, list[Path]] = defaultdict(list)

    def read_header(file: Path) -> None:
        header = call("cel_header", file=str(file))
        by_chip[Chip(header["chip"][0], *map(int, header["size"]))].append(file)

    refuse_faults(files, read_header)
    if len(by_chip) > 1:
        groups = "".join(f"\n  {chip}: {names(paths)}" for chip, paths in by_chip.items())
        raise RError(f"These files are of different chips. Process each chip by itself.{groups}")
    (chip,) = by_chip
    if _NEEDS_OLIGO.search(chip.name):
        raise RError(
            f"{names(files)}: affy cannot process {chip.name}, a Gene ST or later chip. Use "
            "Bioconductor's oligo::rma, save its result with saveRDS, and read that file."
        )
    return chip


def refuse_faults(files: Sequence[Path], check: Callable[[Path], str | None]) -> None:
    """Check each file by itself, and list those that fail or that crash R."""
    by_fault: dict[str, list[Path]] = defaultdict(list)
    for file in files:
        try:
            fault = check(file)
        except RFailure as error:
            fault = f"damaged ({str(error).strip()})"
        if fault:
            by_fault[fault].append(file)
    if by_fault:
        groups = "".join(f"\n  {fault}: {names(paths)}" for fault, paths in by_fault.items())
        raise RError(f"Some files cannot be read. Replace them, or leave them out.{groups}")


def load_definition(chip: Chip, cdf: str | None, cache: Path, files: Sequence[Path]) -> Definition:
    """Load a CDF file, an `.rda` or a package. The default is the chip's usual package."""
    package = call("package_name", chip=chip.name)[0]
    source = cdf or package
    remedy = f"Give the CDF file of {chip.name} with cdf= (--cdf), or install {package}."
    path = Path(source).expanduser()
    if path.is_file():
        with path.open("rb") as file:
            key = hashlib.file_digest(file, "sha256").hexdigest()
        kind = "rda" if path.suffix.lower() in (".rda", ".rdata") else "cdf"
        source = str(path.resolve())
        with suppress(OSError):
            cache.mkdir(parents=True, exist_ok=True)
    elif re.fullmatch(r"[A-Za-z][A-Za-z0-9.]*", source) and not source.lower().endswith(
        (".cdf", ".gz", ".rda")
    ):
        kind, key = "package", source
    else:
        raise RError(f"There is no file {source}. {remedy}")

    try:
        found = call(
            "load_definition", key=key, kind=kind, source=source, cache=str(cache / f"{key}.rds")
        )
    except RFailure as error:
        raise RError(f"{path.name} cannot be used: {error}. {remedy}") from None
    except RError as error:
        raise RError(f"{names(files)}: no chip definition. {remedy} {error}") from None

    # A CDF's own name can be a part number, so its file's name counts too.
    expected = "|".join(re.escape(_bare(name)) for name in (chip.name, package))
    called = [name for name in (found["name"][0], path.name) if name]
    same_name = any(re.fullmatch(f"({expected}){_CUSTOM_SUFFIX}", _bare(name)) for name in called)
    same_size = found["size"] is None or sorted(found["size"]) == sorted([chip.columns, chip.rows])
    if not (same_name and same_size and found["last_cell"][0] <= chip.columns * chip.rows):
        hint = (
            f" If it is that chip's, name it {chip.name}.CDF."
            if same_size and kind == "cdf"
            else ""
        )
        raise RError(
            f"{names(files)}: the chip is {chip}, and {path.name} defines {called[0]}. "
            + remedy
            + hint
        )
    return Definition(key, found["probe_sets"])


def names(files: Sequence[Path], limit: int = 20) -> str:
    """List file names."""
    rest = f" and {len(files) - limit} more" if len(files) > limit else ""
    return ", ".join(file.name for file in files[:limit]) + rest


def _bare(name: str) -> str:
    return re.sub(r"[-_ ]|\.?(cdf)?(\.gz|\.rda|\.rdata)?$", "", name.lower())
