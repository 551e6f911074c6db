"""How results name their noise levels and their split."""

from typing import Any

import numpy as np


def noise_label(snr_db: float) -> str:
    """Name a noise level."""
    return "clean" if np.isinf(snr_db) else f"{snr_db:g} dB"


def describe_split(result: Any) -> dict[str, Any]:
    """Return what an evaluation or a search held out, and what a score on it means."""
    return {
        "hold_out": result.hold_out,
        "leakage": str(result.leakage),
        "explanation": result.leakage.explanation,
        "notes": result.notes,
    }
