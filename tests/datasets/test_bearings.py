import pytest

from sklearn_bearing.datasets import read_bearings


def test_a_row_gives_orders_or_geometry(tmp_path):
    path = tmp_path / "own.csv"
    path.write_text(
        "Designation,BPFO,BPFI,BSF,n_balls,Ball diameter,Pitch diameter\n"
        "a,3.585,5.415,2.357,,,\nb,,,,9,7.94,39.04\n"
    )
    by_orders, by_geometry = read_bearings(path).values()
    assert by_orders.orders == pytest.approx(by_geometry.orders, rel=1e-3)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a,3.6,5.4,", "line 2: a bearing needs"),
        ("a,3.6,five,2.4", "line 2: bpfi must be"),
        ("a,3.6,5.4,2.4\na,3.1,4.9,2.0", "line 3: a is listed before"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, rows, cause):
    path = tmp_path / "own.csv"
    path.write_text(f"name,bpfo,bpfi,bsf\n{rows}\n")
    with pytest.raises(ValueError, match=f"own.csv: {cause}"):
        read_bearings(path)
