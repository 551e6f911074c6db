"""Get a test score for a tuned model by nesting the search, on simulated data."""

from sklearn import config_context
from sklearn.model_selection import GridSearchCV, cross_val_score

from sklearn_bearing.datasets import cut_windows, make_recordings
from sklearn_bearing.model_selection import LeaveOneLoadOut
from sklearn_bearing.recipes import make_recipe

windows = cut_windows(make_recordings(random_state=0), n_per_recording=5)
X, y, loads = windows.X, windows.y, windows.meta["load"]
cv = LeaveOneLoadOut()
search = GridSearchCV(make_recipe("spectrum-lda"), {"classifier__shrinkage": [0.1, 0.9]}, cv=cv)

# Without metadata routing, `groups` reaches the outer split and `params` the inner one.
plain = cross_val_score(search, X, y, cv=cv, groups=loads, params={"groups": loads})

# With it, both splitters ask for the groups.
with config_context(enable_metadata_routing=True):
    routed = cross_val_score(search, X, y, cv=cv, params={"groups": loads})

assert (plain == routed).all()
print(f"Test accuracy by held-out load: {', '.join(f'{score:.0%}' for score in plain)}")
