"""Judge whole recordings, as ``predict`` does, and count the verdicts."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from sklearn_bearing._utils.arrays import Array, with_channel_axis
from sklearn_bearing.io import Recording, sensor_faults
from sklearn_bearing.model_selection._task import Task

OUTCOMES = ("right", "wrong", "refused")


def judge_recordings(
    judge: Any, test: Task, probabilities: pd.DataFrame, left_out: Any
) -> pd.DataFrame:
    """Give each recording among the test windows one verdict. With no `judge`, none is refused."""
    tested = pd.DataFrame({"recording": test.meta["recording"].to_numpy(), "label": test.y})
    if judge is not None:
        probabilities = probabilities.reindex(columns=judge.classes_, fill_value=0.0)
    values, classes, verdicts = probabilities.to_numpy(), probabilities.columns, []
    for (recording, label), rows in tested.groupby(list(tested), sort=False).indices.items():
        if judge is None:
            verdict = _likeliest(values[rows].mean(axis=0), classes)
        else:
            own = test.take(rows)
            judged = judge.judge(own.X, probabilities=values[rows])
            verdict = asdict(judged.overruled(sensor_faults(_rejoin(own))))
        verdicts.append(
            {
                "recording": recording,
                "label": label,
                "known": label != left_out,
                "outcome": _outcome(label, verdict["label"]),
                "closest": verdict["closest"],
                "confidence": verdict["confidence"],
                "novelty": verdict["novelty"],
                "level_db": verdict.get("level_db", np.nan),
                "flags": "; ".join(verdict.get("flags", ())),
            }
        )
    return pd.DataFrame(verdicts).astype(
        dict.fromkeys(["confidence", "novelty", "level_db"], float)
    )


def _rejoin(recording: Task) -> Recording:
    """Join windows a length apart. Overlapping ones would repeat the peaks, as clipping does."""
    start, stop = recording.meta["start"], recording.meta["stop"]
    is_apart = ~(start // (stop - start)).duplicated().to_numpy()
    return Recording(np.concatenate(with_channel_axis(recording.X[is_apart]), axis=-1), fs=1)


def _likeliest(mean: Array, classes: pd.Index) -> dict[str, Any]:
    label, confidence = classes[mean.argmax()], mean.max()
    return {"label": label, "closest": label, "confidence": confidence, "novelty": 1 - confidence}


def _outcome(label: Any, answer: Any) -> str:
    if answer is None:
        return "refused"
    return "right" if answer == label else "wrong"


def count_verdicts(verdicts: pd.DataFrame, normal: list[Any], unknown: bool) -> dict[str, Any]:
    """Count the outcomes of known classes and, with `unknown`, rate the refusal of the others."""
    known, refused = verdicts["known"], verdicts["outcome"] == "refused"
    outcomes = verdicts["outcome"][known]
    counts: dict[str, Any] = {f"recordings_{x}": int((outcomes == x).sum()) for x in OUTCOMES}

    missed = ~refused & verdicts["closest"].isin(normal) & ~verdicts["label"].isin(normal)
    counts["faults_called_normal"] = int(missed.sum()) if normal else np.nan
    if unknown:
        ranks = verdicts["novelty"].rank(na_option="bottom")  # novelty may be infinite
        counts["n_unknown"] = int((~known).sum())
        counts["unknown_refused"] = float(refused[~known].mean())
        counts["auroc"] = float(roc_auc_score(~known, ranks)) if known.nunique() == 2 else np.nan
    return counts
