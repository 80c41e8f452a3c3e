"""The vignettes' way in for the complete studies. `.ci/run` renders them on our own copies."""

import subprocess
import sys

import numpy as np
import pytest
from support import ROOT, make_study, require_bridge

YEOH = ["TEL-AML1", "BCR-ABL", "E2A-PBX1", "T-ALL"]


def render(*arguments, cwd):
    command = [sys.executable, ROOT / "vignettes/render.py", "--into", "out", *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


def test_tumours_from_res_and_cls(tmp_path):
    study = make_study([4] * 14, 150, classes=[f"type{k}" for k in range(14)])
    samples, labels = study.obs_names, study.obs["label"]
    lines = ["Description\tAccession\t" + "\t\t".join(samples), "\t" + "\t\t".join(samples), "150"]
    for gene, values in study.to_df().items():
        lines.append(f"a gene\t{gene}\t" + "\t".join(f"{2**v - 100:.0f}\tP" for v in values))
    (tmp_path / "gcm.res").write_text("\n".join(lines))
    (tmp_path / "gcm.cls").write_text(f"56 14 1\n# {' '.join(labels.unique())}\n{' '.join(labels)}")
    done = render("--only", "4", "gcm.res", "gcm.cls", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "type13" in (tmp_path / "out/4_tumours.md").read_text("utf-8")


@pytest.mark.r
@pytest.mark.parametrize(
    ("name", "classes"), [("1_leukemia", YEOH), ("2_lung", ["adenocarcinoma", "normal"])]
)
def test_panels_from_a_table_and_a_sheet(name, classes, tmp_path):
    require_bridge("e1071")
    study = make_study([12] * len(classes), 100, classes=classes)
    study.var_names = [*study.var_names[:-1], "AFFX-HUMGAPDH/M33197_3_at"]
    np.exp2(study.to_df().T).to_csv(tmp_path / "study.csv")
    study.obs.to_csv(tmp_path / "labels.csv")
    done = render("--only", name, "study.csv", "labels.csv", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "100.0" in (tmp_path / f"out/{name}.md").read_text("utf-8")


def test_the_arrays_are_asked_for_before_any_work(tmp_path):
    done = render(cwd=tmp_path)
    assert "needs a folder of CEL files" in done.stderr
    assert not (tmp_path / "out").exists()
