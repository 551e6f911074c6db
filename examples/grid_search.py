"""Search a grid with each load held out in turn, on simulated data."""

from sklearn.model_selection import GridSearchCV

from sklearn_bearing.datasets import cut_windows, make_recordings
from sklearn_bearing.model_selection import LeaveOneLoadOut, precompute
from sklearn_bearing.recipes import make_recipe

windows = cut_windows(make_recordings(random_state=0))
grid = {"classifier__shrinkage": [0.01, 0.1, 0.5, 0.9]}

# The spectra learn nothing, so they are computed once, not for each candidate and fold.
model, X = precompute(make_recipe("spectrum-lda"), windows.X, searched=grid)
search = GridSearchCV(model, grid, cv=LeaveOneLoadOut())
search.fit(X, windows.y, groups=windows.meta["load"])

print(f"Best: {search.best_params_}")
print(f"Validation accuracy, which is no test score: {search.best_score_:.0%}")
