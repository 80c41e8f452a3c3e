"""Report which parts of the bridge work."""

from importlib import metadata
from typing import NamedTuple

from . import RError
from ._remedies import explain_missing_package
from ._session import call

_USES = {
    "e1071": "engine='e1071'",
    "affy": "CEL files",
    "makecdfenv": "CDF files",
    "Biobase": "ExpressionSet files",
    "SummarizedExperiment": "SummarizedExperiment files",
}


class Finding(NamedTuple):
    """One part, with its version if it works, or else the remedy."""

    part: str
    works: bool
    detail: str


def examine() -> list[Finding]:
    """Start R and look for each package. The remedies are those that a failing call gives."""
    try:
        versions = call("versions", packages=list(_USES))
    except RError as error:
        return [Finding("R", False, str(error))]
    findings = [
        Finding("R", True, versions["R"][0]),
        Finding("rpy2", True, metadata.version("rpy2")),
    ]
    for package, use in _USES.items():
        (version,) = versions[package]
        remedy = f"Needed for {use}. {explain_missing_package([package])}"
        findings.append(Finding(package, version is not None, version or remedy))
    return findings
