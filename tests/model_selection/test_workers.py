import joblib
import pytest
from sklearn.dummy import DummyClassifier

from sklearn_bearing.model_selection import _workers, evaluate, tune


class Network(DummyClassifier):
    def __init__(self, max_epochs=1, device="cpu"):
        super().__init__()
        self.max_epochs = max_epochs
        self.device = device


@pytest.fixture
def pools(monkeypatch):
    """List the sizes of the pools that are started on a machine with 8 cores and much memory."""
    sizes = []

    def start(n_jobs, **options):
        sizes.append(n_jobs)
        return joblib.Parallel(1, **options)

    monkeypatch.setattr(_workers, "Parallel", start)
    monkeypatch.setattr(_workers, "delayed", joblib.delayed)
    monkeypatch.setattr(_workers, "free_memory", lambda: 1 << 40)
    monkeypatch.setattr(joblib, "effective_n_jobs", lambda n: 8 if n == -1 else n)
    return sizes


@pytest.mark.parametrize(
    ("model", "options", "expected"),
    [
        (Network(), {}, []),
        (Network(10**6), {}, [3]),
        (Network(10**6), {"n_repeats": 4}, [8]),
        (Network(10**6, device="cuda"), {}, []),
        (Network(), {"n_jobs": 2}, [2]),
    ],
)
def test_workers_start_only_where_they_pay(model, options, expected, windows, pools):
    evaluate(model, windows, **options)
    assert pools == expected


def test_memory_and_joblibs_setting_limit_the_workers(windows, pools, monkeypatch):
    with joblib.parallel_config(n_jobs=1):
        evaluate(Network(10**6), windows)
    monkeypatch.setattr(_workers, "free_memory", lambda: 1500 << 20)
    evaluate(Network(10**6), windows)
    assert pools == [1, 2]


def test_a_slow_first_fit_sends_the_rest_to_workers_with_the_same_scores(
    model, windows, pools, monkeypatch
):
    expected = evaluate(model, windows, snr_db=-10).predictions
    monkeypatch.setattr(_workers, "WARM_UP_SECONDS", -60)
    assert evaluate(model, windows, snr_db=-10).predictions.equals(expected)
    tune(model, windows, {"classifier__shrinkage": [0.1, 0.5]}, n_trials=2)
    assert pools == [3, 3, 3]
