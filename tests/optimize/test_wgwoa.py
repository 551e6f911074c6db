import numpy as np
import pytest

from sklearn_bearing.optimize import wgwoa

BOUNDS = [(100, 200), (-3, 1), (0, 1e-3)]


def search(seed, **options):
    tried = []

    def cost(point):
        tried.append((np.square((point - [170, -2, 1e-3]) / [100, 4, 1e-3]).sum(), point))
        return tried[-1][0]

    return wgwoa(cost, BOUNDS, random_state=seed, **options), tried


def test_it_beats_as_many_random_points():
    searched = [search(seed, n_wolves=10, n_iter=19)[0].fun for seed in range(9)]
    at_random = [search(seed, n_wolves=200, n_iter=0)[0].fun for seed in range(9)]
    assert np.median(searched) < np.median(at_random) / 10


def test_it_stays_in_bounds_and_returns_the_best_point_tried():
    result, tried = search(0)
    costs, points = map(np.array, zip(*tried, strict=True))
    np.testing.assert_array_equal(points.clip(*np.transpose(BOUNDS)), points)
    np.testing.assert_array_equal(result.x, points[costs.argmin()])
    assert (result.fun, result.nfev) == (costs.min(), len(tried))


def test_reversed_bounds_are_refused():
    with pytest.raises(ValueError, match="bounds"):
        wgwoa(sum, [(1, 0)])
