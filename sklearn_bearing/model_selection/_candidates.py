"""Turn the models that the user lists into what each fold fits, and say how they differ."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from sklearn_bearing._utils.nested import last_step, nested_estimators
from sklearn_bearing.augmentation import Augmenter
from sklearn_bearing.datasets import known_parameters
from sklearn_bearing.model_selection._lookup import default_adapter, shipped_recipe


@dataclass(frozen=True)
class Candidate:
    """A classifier of windows, apart from the open-set wrapper, if any, that judges recordings.

    The two are fitted apart, so that the classifier's leading steps can be computed once.
    """

    classifier: BaseEstimator
    judge: BaseEstimator | None = None

    @property
    def adapts(self) -> bool:
        """Whether the classifier learns from unlabelled target windows."""
        return any(
            has_fit_parameter(part, "X_target") for part in nested_estimators(self.classifier)
        )

    @property
    def augments(self) -> bool:
        """Whether the classifier trains on augmented windows."""
        return any(
            isinstance(part, Augmenter) or getattr(part, "augment", None) is not None
            for part in nested_estimators(self.classifier)
        )


def fill_machine(model: BaseEstimator, windows: Any) -> BaseEstimator:
    """Return a copy in which each step that reads fault frequencies knows `fs` and the bearing."""
    model = clone(model)
    for part in nested_estimators(model):
        params = part.get_params(deep=False)
        if {"fs", "bearing"} <= params.keys() and None in (params["fs"], params["bearing"]):
            known = known_parameters(windows) if params["bearing"] is None else {"fs": windows.fs}
            part.set_params(**{name: known[name] for name in known if params[name] is None})
    return model


def make_candidate(model: BaseEstimator, windows: Any) -> Candidate:
    """Part a copy of `model` from its open-set wrapper, if it has one."""
    model = fill_machine(model, windows)
    return Candidate(model.estimator, model) if hasattr(model, "judge") else Candidate(model)


def make_candidates(models: Any, windows: Any, *, noisy: bool, adapt: bool) -> dict[str, Candidate]:
    """Name and build the models. With `adapt`, all adapt unless some do of their own accord."""
    candidates = {}
    for name, model in _by_name(models).items():
        if isinstance(model, str):
            model = shipped_recipe(model, augment="auto" if noisy else "default")
        candidates[name] = make_candidate(model, windows)
    if not adapt:
        return candidates

    adapting = [each.classifier for each in candidates.values() if each.adapts]
    if any(isinstance(classifier, Pipeline) for classifier in adapting):
        raise ValueError(
            "A Pipeline does not transform the target windows. Put the pipeline inside the "
            "adapter: DomainAdapter(pipeline)."
        )
    if adapting:
        return candidates
    return {
        name: replace(each, classifier=default_adapter(each.classifier))
        for name, each in candidates.items()
    }


def _by_name(models: Any) -> Mapping[str, Any]:
    if not isinstance(models, Mapping):
        listed = models if isinstance(models, list | tuple) else [models]
        models = {_name(model): model for model in listed}
        if len(models) < len(listed):
            raise ValueError("Two of the models have the same name. Give them in a dict.")
    if not models:
        raise ValueError("models is empty.")
    return models


def _name(model: Any) -> str:
    if isinstance(model, str):
        return model
    return type(last_step(model)).__name__


def describe_training(candidates: Mapping[str, Candidate], noisy: bool, adapt: bool) -> list[str]:
    """Say which models had augmentation or target windows, so that no head start goes unseen."""
    notes = []
    if noisy:
        augmented = [name for name, each in candidates.items() if each.augments]
        notes.append(_who("Trained with augmentation", augmented, candidates))
    if adapt:
        adapted = [name for name, each in candidates.items() if each.adapts]
        notes.append(_who("Adapted to the target", adapted, candidates))
    return notes


def describe_refusal(candidates: Mapping[str, Candidate], is_measured: bool) -> list[str]:
    """Name the models that refuse nothing, where a reader would think that they might."""
    names = [
        str(name)
        for name, each in candidates.items()
        if each.judge is None
        and (is_measured or any(hasattr(x, "judge") for x in nested_estimators(each.classifier)))
    ]
    note = (
        f"{', '.join(names)} cannot refuse a recording: that takes an OpenSetClassifier outermost."
    )
    return [note] if names else []


def _who(treatment: str, treated: list[str], everyone: Mapping[str, Any]) -> str:
    others = [str(name) for name in everyone if name not in treated]
    if not (treated and others):
        return f"{treatment}: {'every' if treated else 'no'} model."
    return f"{treatment}: {', '.join(map(str, treated))}. Not so: {', '.join(others)}."
