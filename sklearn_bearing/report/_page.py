"""Fill a template, with its pictures inside it, and write it as one file."""

import base64
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import jinja2
import matplotlib
from matplotlib.figure import Figure

from sklearn_bearing._utils.files import PathLike, atomic_write

# Text stays text, so that the browser's fonts draw any script; the salt makes pages repeatable.
SVG_SETTINGS = {"svg.fonttype": "none", "svg.hashsalt": "sklearn-bearing"}


@dataclass
class Picture:
    """A captioned image, as an address that holds its data."""

    caption: str
    uri: str


@contextmanager
def drawing(pictures: list[Picture], caption: str, size: tuple[float, float]) -> Iterator[Figure]:
    """Yield a figure to draw in, and then add it to `pictures`."""
    with matplotlib.rc_context(SVG_SETTINGS), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure(figsize=size, layout="constrained")
        yield figure
        image = io.BytesIO()
        figure.savefig(image, format="svg", metadata={"Date": None})
    encoded = base64.b64encode(image.getvalue()).decode()
    pictures.append(Picture(caption, f"data:image/svg+xml;base64,{encoded}"))


def percent(share: float) -> str:
    """Format a share, never rounding an imperfect one up to 100%."""
    return f"{share if share >= 1 else min(share, 0.999):.1%}"


def write_page(path: PathLike, template: str, **content: Any) -> None:
    """Write `template`, with every value escaped, to `path`."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("sklearn_bearing.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["percent"] = percent
    page = environment.get_template(template).render(version=version("sklearn-bearing"), **content)
    with atomic_write(path) as file:
        file.write(page.encode(errors="xmlcharrefreplace"))
