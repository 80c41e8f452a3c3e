"""Say why R cannot be used, and give the command that mends it."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

_ON_CRAN = ("e1071", "Matrix")
_FIRST_R_OF_NEW_RPY2 = (4, 5)


def r_version() -> tuple[int, ...] | None:
    """Return the version of the R that rpy2 would start, asking in a process of its own."""
    home = os.environ.get("R_HOME")
    program = shutil.which("R", path=str(Path(home, "bin")) if home else None)
    if program is None:
        return None
    done = subprocess.run([program, "--version"], capture_output=True, text=True, check=False)
    found = re.search(r"version (\d+)\.(\d+)\.(\d+)", done.stdout + done.stderr)
    return tuple(map(int, found.groups())) if found else None


def explain_failed_start(last_words: str) -> str:
    """Name the first thing that is missing or does not fit."""
    version = r_version()
    if version is None:
        if (home := os.environ.get("R_HOME")) and shutil.which("R"):
            return f"R_HOME is {home}, which holds no working R. Run: unset R_HOME"
        return (
            "This needs R, and none was found. On Debian or Ubuntu, run: "
            "sudo apt-get install r-base-core r-base-dev libtirpc-dev\n"
            "Elsewhere, run: conda install -c conda-forge r-base rpy2"
        )
    pip = f"{shlex.quote(sys.executable)} -m pip"
    wanted = "rpy2" if version >= _FIRST_R_OF_NEW_RPY2 else "rpy2==3.5.17"
    if find_spec("rpy2") is None:
        return f"This needs rpy2, which is not installed. Run: {pip} install {wanted}"
    return (
        f"rpy2 {metadata.version('rpy2')} cannot start R {'.'.join(map(str, version))} "
        f"({last_words}). Run: {pip} uninstall -y rpy2 rpy2-rinterface rpy2-robjects && "
        f"{pip} install --no-cache-dir {wanted}"
    )


def explain_missing_package(names: list[str]) -> str:
    """Give the command that installs R packages."""
    listed = ", ".join(f'"{name}"' for name in names)
    repository = 'repos = "https://cloud.r-project.org"'
    install = f"install.packages(c({listed}), {repository})"
    if not set(names) <= set(_ON_CRAN):
        install = (
            f'install.packages("BiocManager", {repository}); BiocManager::install(c({listed}))'
        )
    return f"R lacks the package {', '.join(names)}. Run: Rscript -e '{install}'"
