"""How far a measured rate can be trusted."""

from math import sqrt

_Z = 1.959963984540054  # The normal quantile that leaves 2.5% in each tail.


def wilson(successes: int, trials: int) -> tuple[float, float]:
    """Return the 95% Wilson score interval of a rate."""
    centre = successes + _Z**2 / 2
    spread = _Z * sqrt(successes * (trials - successes) / trials + _Z**2 / 4)
    scale = trials + _Z**2
    # Rounding must not leave a rate of exactly 0 or 1 outside its own interval.
    low = 0.0 if successes == 0 else (centre - spread) / scale
    high = 1.0 if successes == trials else (centre + spread) / scale
    return low, high
