"""Test the differences between models, recording by recording."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import wilcoxon

from sklearn_bearing._utils.arrays import Array


def compare_models(predictions: pd.DataFrame, baseline: str) -> pd.DataFrame:
    """Test each other model against `baseline`, at each noise level."""
    windows = predictions.assign(right=predictions["label"] == predictions["predicted"])
    accuracy = windows.pivot_table("right", "recording", ["model", "snr_db"], sort=False)
    rows = []
    for model, level in accuracy.columns:
        if model != baseline:
            differences = (accuracy[model, level] - accuracy[baseline, level]).to_numpy()
            key = {"model": model, "baseline": baseline, "snr_db": level}
            rows.append(key | _paired_test(differences))
    table = pd.DataFrame(rows)
    return table.assign(p_value=holm(table["p_uncorrected"].to_numpy()))


def _paired_test(differences: Array) -> dict[str, Any]:
    """Test whether per-recording differences centre on zero, by Wilcoxon's signed ranks."""
    # Rounded, or equal accuracies that were summed in another order would count as a win.
    differences = np.round(differences, 12)
    untied = differences[differences != 0]
    return {
        "difference": float(differences.mean()),
        "n_better": int((untied > 0).sum()),
        "n_worse": int((untied < 0).sum()),
        "n_recordings": len(differences),
        "p_uncorrected": float(wilcoxon(untied).pvalue) if len(untied) > 1 else 1.0,
    }


def holm(p_values: Array) -> Array:
    """Correct p-values for their number, by Holm's step-down method."""
    order = np.argsort(p_values)
    scaled = p_values[order] * np.arange(len(order), 0, -1)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(scaled).clip(max=1)
    return corrected
