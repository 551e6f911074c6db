"""Time each feature through each interface, over window counts, lengths and float types."""

import time
import tracemalloc

import numpy as np
import pandas as pd
from _runs import command_line
from _tables import RESULTS, write_table
from scipy.fft import rfft
from sklearn.pipeline import make_pipeline

import sklearn_bearing as sb
from sklearn_bearing import spectral
from sklearn_bearing.augmentation import NOISE_KINDS, add_noise
from sklearn_bearing.datasets import cut_windows, load_manifest
from sklearn_bearing.decomposition import ceemdan, emd, vmd
from sklearn_bearing.inspection import frequency_importance
from sklearn_bearing.recipes import list_recipes, make_recipe

FS = 20_000
# Each column's window count, length and type.
CASES = {
    "1 window": (1, 2048, "float32"),
    "100": (100, 2048, "float32"),
    "5,000": (5000, 2048, "float32"),
    "float64": (100, 2048, "float64"),
    "length 2,053": (100, 2053, "float32"),
    "length 32,768": (10, 32_768, "float32"),
}
TRANSFORMERS = [
    sb.VMDTransformer(),
    sb.EMDTransformer(),
    sb.CEEMDANTransformer(n_trials=10),
    sb.EEMDTransformer(n_trials=10),
    sb.ADDenoiser(),
    sb.BandPower(),
    sb.TimeStatistics(),
    sb.SpectrumStatistics(),
    sb.PermutationEntropy(),
    sb.SingularValues(),
    sb.GADF(),
]
QUICK = {"max_epochs": 1, "n_iter": 0, "fs": FS, "bearing": "6205", "rpm": 1800}
# The manual shows these; interfaces.csv has all.
SHOWN = ["rfft", "vmd", "VMDTransformer()", "EMDTransformer()", "ADDenoiser()", "judge"]
SHOWN += ["combnet", "templates", "wdcnn", "vmd-ad-dwmfcnn", "fpwm", "spectrum-lda"]

parser = command_line(__doc__)
parser.add_argument("--seconds", type=float, default=1, help="skip calls expected to take longer")
arguments = parser.parse_args()
recordings = load_manifest(arguments.data / "uestc/manifest.csv")


def calls(X):
    """Yield each feature's name, interface and call, fitted on a few windows like `X`."""
    y = np.arange(len(X)) % 2
    yield "rfft", "SciPy, as a baseline", rfft
    yield "vmd", "function", lambda X: [vmd(x) for x in X]
    yield "emd", "function", lambda X: [emd(x) for x in X]
    yield "ceemdan", "function", lambda X: [ceemdan(x, n_trials=10) for x in X]
    for name in ["power_spectrum", "envelope_spectrum", "velocity_rms"]:
        yield name, "function", lambda X, name=name: getattr(spectral, name)(X, FS)
    for kind in NOISE_KINDS:
        yield f"add_noise, {kind}", "function", lambda X, kind=kind: add_noise(X, 0, kind=kind)
    for augmenter in [sb.NoiseAugmenter(), sb.SpeedAugmenter(), sb.RippleAugmenter()]:
        yield repr(augmenter), "estimator", augmenter.fit_transform
    for transformer in TRANSFORMERS:
        yield repr(transformer), "estimator", transformer.fit(X).transform
    yield "VMDTransformer() in a pipeline", "pipeline", make_pipeline(TRANSFORMERS[0]).transform
    yield "SpectrumNovelty()", "estimator", sb.SpectrumNovelty().fit(X).predict
    yield "HealthMonitor()", "estimator", sb.HealthMonitor().fit(X).predict
    simple = sb.OpenSetClassifier(make_recipe("spectrum-lda")).fit(X, y)
    yield "judge", "`OpenSetClassifier`, over `spectrum-lda`", simple.judge
    yield "frequency_importance", "function", lambda _: frequency_importance(simple, X, y, FS)
    for name in list_recipes():
        model = make_recipe(name, random_state=0)
        model[-1].set_params(**{key: QUICK[key] for key in QUICK.keys() & model[-1].get_params()})
        yield name, "pipeline", model.fit(X, y).predict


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
    for case, (count, length, dtype) in CASES.items():
        pool = cut_windows(recordings, length, n_per_recording=7).X.astype(dtype)
        X = np.resize(pool, (count, length))
        for name, interface, call in calls(pool[::7]):
            call(X[:1])  # compiles, and fills caches
            if elapsed(call, X[:20]) * count / min(count, 20) > arguments.seconds:
                continue
            seconds = np.median([elapsed(call, X) for _ in range(9 if count == 1 else 3)])
            cell = {"feature": name, "interface": interface}
            yield cell | {"case": case, "value": 1e3 * seconds / count}
            if case == "100":
                yield cell | {"case": "MB at 100", "value": working_megabytes(call, X)}


cells = pd.DataFrame(measure())
table = cells.pivot_table("value", ["feature", "interface"], "case", sort=False)
RESULTS.mkdir(exist_ok=True)
table.to_csv(RESULTS / "interfaces.csv")
shown = table.loc[SHOWN, [*CASES, "MB at 100"]].droplevel("interface").rename(index="`{}`".format)
write_table("interfaces", shown.map(lambda v: f"{float(f'{v:.2g}'):g}", "ignore").reset_index())
