"""What is saved of scikit-learn's own steps: documented attributes, and no private ones.

The private ones that prediction needs are derived here on loading, so a change in them asks for
a change in this file and not in users' models.
"""

from typing import Any

import numpy as np

SCIKIT_LEARN = {
    "sklearn.decomposition.PCA": (
        "components_ explained_variance_ explained_variance_ratio_ mean_ n_components_ n_samples_ "
        "noise_variance_ singular_values_"
    ),
    "sklearn.discriminant_analysis.LinearDiscriminantAnalysis": (
        "coef_ covariance_ explained_variance_ratio_ intercept_ means_ priors_ scalings_ xbar_"
    ),
    "sklearn.frozen.FrozenEstimator": "",
    "sklearn.linear_model.LogisticRegression": "coef_ intercept_ n_iter_",
    "sklearn.pipeline.FeatureUnion": "",
    "sklearn.pipeline.Pipeline": "",
    "sklearn.preprocessing.MinMaxScaler": (
        "data_max_ data_min_ data_range_ min_ n_samples_seen_ scale_"
    ),
    "sklearn.preprocessing.RobustScaler": "center_ scale_",
    "sklearn.preprocessing.StandardScaler": "mean_ n_samples_seen_ scale_ var_",
    "sklearn.svm.SVC": (
        "class_weight_ dual_coef_ fit_status_ intercept_ n_iter_ shape_fit_ support_ "
        "support_vectors_ gamma_ n_support_ probA_ probB_"
    ),
}
# What SVC learns but keeps under a private name, by the name that a model file gives it.
SVC_NAMES = {"gamma_": "_gamma", "n_support_": "_n_support", "probA_": "_probA", "probB_": "_probB"}


def public_state(step: Any) -> dict[str, Any]:
    """Return a step's attributes, under the names that a model file gives them."""
    state = vars(step)
    return state | {ours: state[own] for ours, own in SVC_NAMES.items() if own in state}


def derive_private_state(step: Any) -> None:
    """Complete a step whose saved attributes have been set."""
    state = vars(step)
    if "support_" in state:
        state |= {own: state.pop(ours) for ours, own in SVC_NAMES.items()}
        sign = -1 if len(step.classes_) == 2 else 1  # libsvm's sign, which SVC turns
        step._intercept_ = sign * step.intercept_
        step._dual_coef_ = np.ascontiguousarray(sign * step.dual_coef_)
        step._sparse, step._effective_probability = False, bool(step._probA.size)
    if "priors_" in state:
        most = min(len(step.classes_) - 1, step.n_features_in_)
        step._max_components = step._n_features_out = step.n_components or most
