import re
import runpy
from pathlib import Path

import pytest

EXAMPLES = sorted((Path(__file__).parents[1] / "examples").glob("*.py"))


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_example_runs_and_prints_a_score_above_chance(path, capsys):
    runpy.run_path(str(path), run_name="__main__")
    assert int(re.search(r"(\d+)%", capsys.readouterr().out)[1]) > 55
