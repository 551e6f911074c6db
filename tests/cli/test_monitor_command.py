import json

import pytest
from click.testing import CliRunner

from sklearn_bearing.cli._main import main
from sklearn_bearing.workflows import write_example_plant


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plant")
    manifest = write_example_plant(folder, n_days=16)
    assert run(manifest, "--history", folder / "plant.db").exit_code == 0
    return folder / "plant.db"


def run(*arguments):
    return CliRunner().invoke(main, ["monitor", *map(str, arguments)])


def test_json_has_an_object_per_point_with_the_worst_first(history):
    points = json.loads(run(history.parent, "--history", history, "--json").stdout)
    worst = points[0]
    assert len(points) == 6
    assert [worst[key] for key in ("machine", "point", "status", "fault")] == [
        "Pump 1",
        "drive end",
        "act",
        "outer",
    ]
    times = [step["time"] for step in worst["history"]]
    assert times == [f"2025-01-{day:02}T08:00:00" for day in range(1, 17)]
    assert worst["since"] == next(s["time"] for s in worst["history"] if s["status"] == "act")


def test_a_restart_is_given_by_name_and_can_be_withdrawn(history):
    def first_row(restart):
        return run("--history", history, "--restart", restart).stdout.splitlines()[1]

    assert " act " not in first_row("Pump 1/drive end=2025-01-16")
    assert " act " in first_row("Pump 1/drive end=none")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--baseline", "2025-01-01"], "FIRST..LAST"),
        (["--baseline", "2025-02-01..2025-01-01"], "before it starts"),
        (["--baseline", "2024-01-01..2024-01-31"], "holds no recording"),
        (["--restart", "1/2/2025"], "is no time"),
        (["--machine-class", "big"], "medium-rigid"),
        (["nowhere.csv"], "nowhere.csv"),
    ],
)
def test_a_mistake_gets_one_line(history, arguments, cause):
    result = run("--history", history, *arguments)
    assert result.exit_code == 2
    assert [cause in line for line in result.stderr.splitlines()] == [True]


def test_the_report_may_not_replace_the_history(history, tmp_path):
    assert run(history.parent, "--report", history).exit_code == 2
    both = tmp_path / "new"
    assert run(history.parent, "--history", both, "--report", both).exit_code == 2
