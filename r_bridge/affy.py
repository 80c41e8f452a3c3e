"""RMA of raw Affymetrix files, by Bioconductor's affy."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from . import RError
from ._chips import chip_of, load_definition, refuse_faults
from ._session import RFailure, call


@dataclass(frozen=True)
class Summaries:
    """Log2 values as arrays × probe sets, for each kind that was wanted."""

    values: dict[str, np.ndarray]
    probe_sets: list[str]
    chip: str
    versions: dict[str, str]


def rma(
    files: Sequence[Path],
    cdf: str | None,
    cache: Path,
    wanted: Collection[str] = ("normalized", "unnormalized"),
    probe_sets: Sequence[str] | None = None,
    threads: int = 1,
) -> Summaries:
    """Correct the background and summarize, with quantile normalization and without.

    With `probe_sets`, every step sees their probes alone, as on a diagnostic array.
    """
    files = [file.absolute() for file in files]
    chip = chip_of(files)
    definition = load_definition(chip, cdf, cache, files)
    if absent := sorted({*(probe_sets or ())} - {*definition.probe_sets}):
        raise RError(f"{chip.name} has no probe set {', '.join(absent[:20])}.")

    def read_alone(file: Path) -> None:
        call("check_probes", file=str(file), key=load_definition(chip, cdf, cache, files).key)

    try:
        reply = call(
            "rma",
            files=[str(file) for file in files],
            key=definition.key,
            probe_sets=probe_sets and list(probe_sets),
            wanted=list(wanted),
            threads=threads,
        )
    except RFailure as error:
        if "pthread_create" in str(error):
            raise RError(
                f"preprocessCore cannot start threads ({error}). Run: Rscript -e 'BiocManager::"
                'install("preprocessCore", configure.args = "--disable-threading", force = TRUE)\''
            ) from None
        refuse_faults(files, read_alone)
        raise
    versions = call("versions", packages=["affy", "affyio", "preprocessCore"])
    return Summaries(
        {kind: reply[kind].T for kind in wanted},
        list(probe_sets or definition.probe_sets),
        chip.name,
        {name: version for name, (version,) in versions.items()},
    )
