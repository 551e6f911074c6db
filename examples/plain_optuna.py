"""Write your own Optuna objective, pruned once per fold, on simulated data."""

import numpy as np
import optuna

from sklearn_bearing.datasets import cut_windows, make_recordings
from sklearn_bearing.model_selection import LeaveOneLoadOut, precompute
from sklearn_bearing.recipes import make_recipe

windows = cut_windows(make_recordings(random_state=0))
model, X = precompute(make_recipe("spectrum-lda"), windows.X)
y = windows.y
folds = list(LeaveOneLoadOut().split(X, groups=windows.meta["load"]))


def objective(trial):
    model.set_params(classifier__shrinkage=trial.suggest_float("shrinkage", 1e-3, 1, log=True))
    scores = []
    for step, (train, test) in enumerate(folds):
        scores.append(model.fit(X[train], y[train]).score(X[test], y[test]))
        trial.report(np.mean(scores), step)
        if trial.should_prune():
            raise optuna.TrialPruned
    return np.mean(scores)


study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
study.optimize(objective, n_trials=10)
print(f"Best: {study.best_params}")
print(f"Validation accuracy, which is no test score: {study.best_value:.0%}")
