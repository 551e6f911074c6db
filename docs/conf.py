"""Sphinx settings, and the API page, which lists each package's public names."""

import importlib
import inspect
import pkgutil
from pathlib import Path

from numpydoc.docscrape import NumpyDocString

import sklearn_bearing
from sklearn_bearing.classifiers import NetworkClassifier

project = "sklearn-bearing"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
exclude_patterns = ["_build"]
myst_heading_anchors = 3
default_role = "code"
autodoc_typehints = "none"
napoleon_use_ivar = True


def write_package_page(package):
    lines = [package.__name__.split(".")[1], "=" * 20, "", package.__doc__, ""]
    for name in sorted(package.__all__):
        public, path = getattr(package, name), f"{package.__name__}.{name}"
        if isinstance(public, type):
            lines += [f".. autoclass:: {path}", "   :members:", "   :show-inheritance:"]
            if hasattr(public, "get_params") and not hasattr(public, "set_weights"):
                lines += ["   :inherited-members: BaseEstimator, _SetOutputMixin, object"]
            lines += [f"   :exclude-members: {', '.join(generated_by_scikit_learn(public))}", ""]
        elif callable(public):
            lines += [f".. autofunction:: {path}", ""]
    page = Path(__file__).parent / "generated" / f"{package.__name__}.rst"
    page.parent.mkdir(exist_ok=True)
    page.write_text("\n".join(lines), encoding="utf-8")


def generated_by_scikit_learn(cls):
    routing = [name for name in dir(cls) if name.startswith("set_") and name.endswith("_request")]
    return [*routing, "get_metadata_routing", "set_output", "score"]


def add_training_parameters(app, what, name, documented, options, lines):
    """Put on a network's page the parameters that it takes from its base."""
    is_network = what == "class" and issubclass(documented, NetworkClassifier)
    if not is_network or documented is NetworkClassifier:
        return
    shown = {each.name for each in NumpyDocString("\n".join(lines))["Parameters"]}
    defaults = inspect.signature(documented).parameters
    lines += ["", "Other Parameters", "----------------"]
    for base in documented.__mro__[1 : documented.__mro__.index(NetworkClassifier) + 1]:
        for each in NumpyDocString(inspect.cleandoc(base.__doc__))["Parameters"]:
            if each.name not in shown and each.name in defaults:
                shown.add(each.name)
                kind = each.type.partition(", default")[0]
                lines.append(f"{each.name} : {kind}, default={defaults[each.name].default!r}")
                lines += [f"    {line}" for line in each.desc]
    lines.append("")


def setup(app):
    app.connect(
        "autodoc-process-docstring", add_training_parameters, priority=400
    )  # before napoleon


for module in pkgutil.iter_modules(sklearn_bearing.__path__):
    package = importlib.import_module(f"sklearn_bearing.{module.name}")
    if hasattr(package, "__all__"):
        write_package_page(package)
