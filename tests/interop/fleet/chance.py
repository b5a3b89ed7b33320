"""Judging a count that was drawn by lot."""

from math import sqrt


def is_likely(count: int, draws: int, share: float) -> bool:
    """Within five standard deviations, and one draw more for shares that are small."""
    return abs(count - draws * share) <= 5 * sqrt(draws * share * (1 - share)) + 1
