"""What the benchmarks share. Each prints a Markdown table of ratios to a peer in the same run."""

import multiprocessing
import re
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData

import sed_bioc as sb

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
SHAPES = [(60, 3000), (500, 25_000)]
COMMAND = Path(sys.executable).with_name("sed-bioc")


def study(name):
    """Read NAME.expr.tsv.xz and NAME.samples.tsv. A bare name is one of the shared studies."""
    stem = DATA / "studies" / name
    return sb.read(f"{stem}.expr.tsv.xz", f"{stem}.samples.tsv")


def simulated(n_samples, n_genes):
    """Five classes on the log2 scale, with heavy tails, ties and an offset for each sample."""
    rng, codes = np.random.default_rng(11), np.arange(n_samples) % 5
    effects = rng.normal(0, 1, (5, n_genes)) * (rng.random(n_genes) < 0.03)
    values = (rng.normal(8, 2, n_genes) + effects)[codes] + rng.normal(0, 0.5, (n_samples, 1))
    values += 0.6 * rng.standard_t(8, values.shape)
    obs = pd.DataFrame({"label": np.array([*"abcde"])[codes]}, [f"s{k}" for k in range(n_samples)])
    return AnnData(
        values.round(3), obs=obs, var=pd.DataFrame(index=[f"g{k}" for k in range(n_genes)])
    )


def seconds(work, repeats=3):
    """The best of some runs. The first also loads the compiled kernels."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def run(*command, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def process_seconds(*command, repeats=5, **options):
    return seconds(lambda: run(*command, **options), repeats)


def in_r(code, *arguments):
    """Run R code that ends by printing numbers."""
    return [float(word) for word in run("Rscript", "-e", code, *arguments).splitlines()[-1].split()]


def kendall_seconds(X):
    """Y: scipy's Kendall tau over all pairs of samples."""
    from scipy.stats import kendalltau

    return seconds(lambda: [kendalltau(a, b) for a, b in combinations(X, 2)], 1)


def peak_mib(process="self"):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process}/status").read_text())[1]) / 1024


def _with_peak(function, arguments):
    return function(*arguments), peak_mib()


def isolated(function, *arguments):
    """Return a function's result and the peak memory of a new process that ran it."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_with_peak, function, arguments).result()


def header(*names):
    print("\n| " + " | ".join(names) + " |\n" + "|---" * len(names) + "|")


def two_digits(number):
    return np.format_float_positional(number, 2, fractional=False, trim="-")


def _text(cell):
    if not isinstance(cell, float):
        return str(cell)
    return f"{cell:.3g}" if cell < 999 else f"{cell:,.0f}"


def row(*cells):
    print("| " + " | ".join(map(_text, cells)) + " |", flush=True)
