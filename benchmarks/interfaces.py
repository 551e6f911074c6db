"""Time each feature through each interface, over window counts, lengths and float types."""

import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from _runs import command_line
from _tables import RESULTS, write_table
from scipy.fft import rfft
from sklearn.pipeline import make_pipeline

import sklearn_bearing as sb
from sklearn_bearing.augmentation import add_noise
from sklearn_bearing.datasets import cut_windows, load_manifest
from sklearn_bearing.decomposition import emd, vmd
from sklearn_bearing.recipes import list_recipes, make_recipe

LENGTHS = [1000, 2048, 2053, 32_768]
COUNTS = [1, 100, 10_000]
TRANSFORMERS = [
    sb.VMDTransformer,
    sb.EMDTransformer,
    sb.ADDenoiser,
    sb.BandPower,
    sb.TimeStatistics,
    sb.SpectrumStatistics,
    sb.PermutationEntropy,
    sb.SingularValues,
    sb.GADF,
]

parser = command_line(__doc__)
parser.add_argument("--seconds", type=float, default=30, help="skip calls expected to take longer")
arguments = parser.parse_args()
folder = arguments.data / "uestc"
recordings = load_manifest(folder / "manifest.csv")


def calls(X):
    """Yield each feature's name, interface and call, fitted on a few windows like `X`."""
    yield "scipy.fft.rfft (baseline)", "function", rfft
    yield "vmd", "function", lambda X: [vmd(x)[0] for x in X]
    yield "emd", "function", lambda X: [emd(x) for x in X]
    yield "add_noise", "function", lambda X: add_noise(X, 0)
    for augmenter in [sb.WhiteNoiseAugmenter, sb.SpeedAugmenter]:
        yield augmenter.__name__, "estimator", augmenter().fit_transform
    for transformer in TRANSFORMERS:
        yield transformer.__name__, "estimator", transformer().fit(X).transform
    yield "VMDTransformer", "pipeline", make_pipeline(sb.VMDTransformer()).fit(X).transform
    for name in list_recipes():
        model = make_recipe(name, random_state=0)
        quick = {"classifier__max_epochs": 1, "classifier__n_iter": 0}
        model.set_params(**{key: quick[key] for key in quick.keys() & model.get_params().keys()})
        yield name, "pipeline", model.fit(X, np.arange(len(X)) % 2).predict


def elapsed(call, X):
    started = time.perf_counter()
    call(X)
    return time.perf_counter() - started


def working_megabytes(call, X):
    """Peak memory of numpy and Python beyond the output. Torch's own is not traced."""
    tracemalloc.start()
    output = call(X)
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    del output
    return (peak - kept) / 1e6


def measure():
    for length in LENGTHS:
        pool = cut_windows(recordings, length, n_per_recording=7).X[:100]
        for dtype in ["float32", "float64"]:
            X = pool.astype(dtype)
            for name, interface, call in calls(X[::25]):
                case = {"feature": name, "interface": interface, "length": length, "dtype": dtype}
                each = min(elapsed(call, X[:1]) for _ in range(3))
                yield case | {"count": 1, "ms": 1e3 * each}
                for count in COUNTS[1:]:
                    if each * count <= arguments.seconds and count * length < 2**25:
                        many = np.tile(X, (count // 100, 1))
                        each = elapsed(call, many) / count
                        traced = (length, dtype) == (2048, "float32")
                        memory = {"MB": working_megabytes(call, many)} if traced else {}
                        yield case | {"count": count, "ms": 1e3 * each} | memory


def time_commands(model):
    manifest, file = folder / "manifest.csv", folder / "I_1000_1.mat"
    commands = [
        ["--help"],
        ["train", manifest, "--model", "spectrum-lda", "--output", model],
        ["evaluate", manifest, "--model", "spectrum-lda"],
        ["train", manifest, "--windows", "50", "--output", model],
        ["predict", model, file, "--fs", "20000"],
        [
            "diagnose",
            arguments.data / "cwru/105.mat",
            "--fs",
            "12000",
            "--rpm",
            "1797",
            "--bearing",
            "6205",
        ],
    ]
    for words in commands:
        command = [Path(sys.executable).with_name("sklearn-bearing"), *words]
        started = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        shown = " ".join(getattr(word, "name", word) for word in words)
        yield {"command": f"`{shown}`", "seconds": round(time.perf_counter() - started, 2)}


with tempfile.TemporaryDirectory() as scratch:
    write_table("commands", pd.DataFrame(time_commands(Path(scratch) / "pump.model")))

cells = pd.DataFrame(measure())
cells.to_csv(RESULTS / "interfaces.csv", index=False)
times = cells.set_index(["feature", "interface", "length", "dtype", "count"])
columns = {
    "1 window": ("ms", 2048, "float32", 1),
    "100": ("ms", 2048, "float32", 100),
    "10,000": ("ms", 2048, "float32", 10_000),
    "float64": ("ms", 2048, "float64", 100),
    **{
        f"length {length:,}": ("ms", length, "float32", 100) for length in LENGTHS if length != 2048
    },
    "MB at 100": ("MB", 2048, "float32", 100),
    "MB at 10,000": ("MB", 2048, "float32", 10_000),
}
table = pd.DataFrame(
    {
        title: times[value].xs(tuple(key), level=[2, 3, 4]).map(lambda v: f"{float(f'{v:.2g}'):g}")
        for title, (value, *key) in columns.items()
    },
    index=times.index.droplevel([2, 3, 4]).unique(),
)
write_table("interfaces", table.reset_index())
