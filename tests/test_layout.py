import re

import pytest
from support import ROOT

ALLOWED = {
    "sed": {"_core"},
    "panel": {"_core"},
    "io": {"_core"},
    "datasets": {"_core", "io"},
    "pp": {"_core", "io", "panel"},
    "tl": {"_core", "io", "sed", "panel", "datasets"},
    "pl": {"_core", "panel", "tl"},
    "cli": {"_core", "io"},
}


@pytest.mark.parametrize("folder", ALLOWED)
def test_imports_go_one_way(folder):
    source = "".join(path.read_text("utf-8") for path in (ROOT / "sed_bioc" / folder).glob("*.py"))
    assert {"_core"} <= set(re.findall(r"from \.\.(\w+)", source)) <= ALLOWED[folder]


def test_the_bridge_stands_alone():
    for path in (ROOT / "r_bridge").glob("*.py"):
        assert not re.search(r"(from|import) sed_bioc", path.read_text("utf-8"))
