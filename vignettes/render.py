"""Run vignettes, and write each as Markdown with its output and figures.

A vignette is a script in the percent format, which also runs by itself and opens as a notebook.

Usage: python vignettes/render.py [--only NAME] [--into FOLDER] [ARGUMENT ...]
The arguments go to the CEL vignette, or with --only to that one.
"""

import argparse
import contextlib
import io
import re
import sys
from pathlib import Path

import matplotlib
from matplotlib import pyplot

HERE = Path(__file__).parent


def render(script, folder, arguments):
    sys.argv, namespace, parts, n_figures = [script.name, *arguments], {}, [], 0
    for kind, cell in re.findall(
        r"(?ms)^# %%( \[markdown\])?\n(.*?)(?=^# %%|\Z)", script.read_text("utf-8")
    ):
        if kind:
            parts.append(re.sub(r"(?m)^# ?", "", cell).strip())
            continue
        with contextlib.redirect_stdout(io.StringIO()) as output:
            exec(compile(cell, script, "exec"), namespace)
        parts.append(f"```python\n{cell.strip()}\n```")
        if printed := re.sub(r"(?m) +$", "", output.getvalue()).rstrip():
            parts.append(f"```text\n{printed}\n```")
        for figure in map(pyplot.figure, pyplot.get_fignums()):
            n_figures += 1
            name, ax = f"figures/{script.stem}_{n_figures}.png", figure.axes[0]
            figure.savefig(folder / name, dpi=90)
            parts.append(f"![{ax.get_ylabel()} by {ax.get_xlabel().lower()}]({name})")
        pyplot.close("all")
    (folder / f"{script.stem}.md").write_text("\n\n".join(parts) + "\n", "utf-8")
    print(f"Wrote {script.stem}.md")


def needs_arrays(script):
    return "cel" in script.stem


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("--only", default="[0-9]")
parser.add_argument("--into", type=Path, default=HERE)
parser.add_argument("arguments", nargs="*")
options = parser.parse_args()
scripts = sorted(HERE.glob(f"{options.only}*.py"))
if not scripts:
    parser.error(f"No Python vignette starts with {options.only}. render.R knits the R one.")
if any(map(needs_arrays, scripts)) and len(options.arguments) < 2:
    parser.error(
        "Vignette 5 needs a folder of CEL files and a sample sheet. Or choose with --only."
    )
matplotlib.use("agg")
(options.into / "figures").mkdir(parents=True, exist_ok=True)
for script in scripts:
    takes_them = needs_arrays(script) or len(scripts) == 1
    render(script, options.into, options.arguments if takes_them else [])
