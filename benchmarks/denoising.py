"""What each denoiser gains when white noise is added to recordings, and the false-alarm rate."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import pywt
from _tables import write_table

from sklearn_bearing.augmentation import add_noise
from sklearn_bearing.datasets import cut_windows, load_cwru, load_manifest, make_recordings
from sklearn_bearing.decomposition import VMDTransformer
from sklearn_bearing.denoising import ADDenoiser

SNRS = (-4, 0, 6, 20)


def sum_of_modes(X):
    return VMDTransformer(9).fit_transform(X).sum(axis=1) + X.mean(axis=1, keepdims=True)


def bayes_shrink(X):
    """Soft-threshold 5 levels of sym8, with the noise level from the finest level's median."""
    coarse, *details = pywt.wavedec(X, "sym8", level=5, mode="periodization")
    noise = (np.median(np.abs(details[-1]), axis=1, keepdims=True) / 0.6745) ** 2
    for level in details:
        signal = np.maximum(np.mean(level**2, axis=1, keepdims=True) - noise, 1e-12 * noise)
        level[...] = pywt.threshold(level, noise / np.sqrt(signal), "soft")
    return pywt.waverec([coarse, *details], "sym8", mode="periodization")


METHODS = {
    "Sum of 9 VMD modes": sum_of_modes,
    "Wavelet BayesShrink": bayes_shrink,
    '`ADDenoiser(shrink=False, noise="last_modes")`': ADDenoiser(
        shrink=False, noise="last_modes"
    ).fit_transform,
    "`ADDenoiser(shrink=False)`": ADDenoiser(shrink=False).fit_transform,
    "`ADDenoiser()`": ADDenoiser().fit_transform,
}
PUBLISHED = {0: "1.886 / 0.503", 2: "5.147 / 0.162"}


def score(method, clean, snr_db):
    """Return the mean over windows of the SNR gain in dB, and of the RMSE."""
    noisy = add_noise(clean, snr_db, random_state=0)
    before, after = (np.mean((X - clean) ** 2, axis=1) for X in (noisy, method(noisy)))
    return np.mean(10 * np.log10(before / after)), np.mean(np.sqrt(after))


def gains(method, clean):
    return {f"{snr:+} dB": f"{score(method, clean, snr)[0]:.2f}" for snr in SNRS}


def fault_windows(recordings):
    faulty = [r for r in recordings if r.meta["label"].lower() != "normal"]
    return cut_windows(faulty, n_per_recording=10)


def false_alarms(asked):
    noise = np.random.default_rng(1).normal(size=(1000, 2048))
    out = ADDenoiser(false_alarm=asked, shrink=False).fit_transform(noise)
    # A slice of the output is flat only if all nine modes were zeroed there.
    silent = np.mean(np.ptp(out.reshape(-1, 32), axis=1) == 0)
    return {
        "`false_alarm`": f"{asked:g}",
        "Measured per mode and slice": f"{1 - silent ** (1 / 9):.2g}",
        "Share of the noise's power left": f"{out.var(axis=1).mean():.2g}",
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds cwru/, hit/ and uestc/")
    data = parser.parse_args().data
    cwru = fault_windows(load_cwru(data / "cwru", loads=[1, 2, 3]))

    rows = [{"Method": name, **gains(method, cwru.X)} for name, method in METHODS.items()]
    write_table("denoising-gain", pd.DataFrame(rows))

    rows = [
        {
            "Method": name,
            "Gain in dB / RMSE in g": "{:.3f} / {:.3f}".format(
                *score(method, cwru.X[cwru.y == "ball-014"], -4)
            ),
            "Published": PUBLISHED.get(index),
        }
        for index, (name, method) in enumerate(METHODS.items())
    ]
    write_table("denoising-paper", pd.DataFrame(rows))

    others = {
        name.upper(): load_manifest(data / name / "manifest.csv") for name in ("hit", "uestc")
    }
    others["Simulated"] = make_recordings(loads=[1], random_state=0)
    rows = [
        {"Faults of": name, "Method": method, **gains(METHODS[method], fault_windows(found).X)}
        for name, found in others.items()
        for method in ("Wavelet BayesShrink", "`ADDenoiser()`")
    ]
    write_table("denoising-other-rigs", pd.DataFrame(rows))
    write_table("denoising-false-alarm", pd.DataFrame(map(false_alarms, (0.1, 0.01, 1e-3, 1e-4))))
