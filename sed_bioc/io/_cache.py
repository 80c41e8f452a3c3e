"""Where downloads and parsed chip definitions are kept."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """Return `SED_BIOC_DATA`, or else the user's cache folder."""
    return Path(
        os.environ.get("SED_BIOC_DATA") or platformdirs.user_cache_dir("sed-bioc")
    ).expanduser()
