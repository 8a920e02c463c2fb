import pytest

from tailcut_projections.wilson import wilson


@pytest.mark.parametrize(("successes", "trials"), [(1, 2), (31, 40), (3, 1000)])
def test_each_end_is_where_the_score_test_starts_to_reject(successes, trials):
    scores = [
        (successes / trials - end) / (end * (1 - end) / trials) ** 0.5
        for end in wilson(successes, trials)
    ]
    assert scores == pytest.approx([1.959964, -1.959964])


def test_the_extremes():
    assert wilson(0, 10) == (0, pytest.approx(0.27753, abs=1e-5))
    assert wilson(10, 10) == (pytest.approx(0.72247, abs=1e-5), 1)
