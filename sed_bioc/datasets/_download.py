"""Fetch a file into the cache."""

from pathlib import Path
from urllib.parse import quote

from ..io._paths import cache_folder

GITHUB = "https://raw.githubusercontent.com/"


def fetch(url: str, sha256: str | None) -> Path:
    """Return the cached copy of a file, downloading it if it is absent or fails its checksum."""
    import pooch

    folder, name = cache_folder(), url.rpartition("/")[2]
    try:
        address = quote(url, safe=":/")
        return Path(pooch.retrieve(address, sha256 and f"sha256:{sha256}", name, folder))
    except (OSError, ValueError) as error:
        cause = "it has the wrong checksum" if "SHA256" in str(error) else str(error)
        raise OSError(
            f"Could not download {url}: {cause}. Try again, or put the file in {folder} "
            "yourself. SED_BIOC_DATA moves that folder."
        ) from error


def from_github(path: str, sha256: str) -> Path:
    """Fetch a file that is pinned to a commit."""
    return fetch(GITHUB + path, sha256)
