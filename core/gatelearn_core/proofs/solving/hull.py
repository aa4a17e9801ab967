"""The point of a convex hull that lies nearest the origin, by Wolfe's method in exact fractions.

Each step comes strictly nearer, so it ends. From a good start it takes one step.
"""

from __future__ import annotations

from flint import fmpq, fmpz, fmpz_mat

from gatelearn_core.proofs.solving.clock import Poll
from gatelearn_core.proofs.solving.linear import solve_for_ones


def nearest_point(
    points: list[list[int]], start: list[int], poll: Poll
) -> tuple[dict[int, int], list[int]]:
    """Whole multipliers of some points, and the sum that they make.

    The sum is the origin if the hull holds it. If not, its product with every point is positive.
    """
    everyone = fmpz_mat(points)
    shares = {place: fmpq(1, len(start)) for place in start}
    while True:
        try:
            best = _best_mixture(points, list(shares), poll)
        except ZeroDivisionError:  # only a start from floats can hold dependent points
            shares = {start[0]: fmpq(1)}
            continue
        if min(best.values()) < 0:
            # That mixture lies outside the hull: go towards it until a share reaches 0.
            step = min(shares[at] / (shares[at] - best[at]) for at in best if best[at] < 0)
            moved = {at: share + step * (best[at] - share) for at, share in shares.items()}
            shares = {at: share for at, share in moved.items() if share}
            continue
        shares = {at: share for at, share in best.items() if share}
        common = fmpz(1)
        for share in shares.values():
            poll()
            common = common.lcm(share.q)
        mixture = {at: int(share.p * (common // share.q)) for at, share in shares.items()}
        nearest = fmpz_mat([list(mixture.values())]) * fmpz_mat([points[at] for at in mixture])
        heights = (everyone * nearest.transpose()).entries()
        if nearest.is_zero() or min(heights) > 0:
            return mixture, [int(value) for value in nearest.entries()]
        shares[heights.index(min(heights))] = fmpq(0)


def _best_mixture(points: list[list[int]], chosen: list[int], poll: Poll) -> dict[int, fmpq]:
    """Shares of either sign that add up to 1 and bring the chosen points nearest the origin."""
    lifted = fmpz_mat([[*points[at], 1] for at in chosen])
    amounts = solve_for_ones(lifted * lifted.transpose(), poll)
    total = sum(amounts, fmpq(0))
    shares = {}
    for at, amount in zip(chosen, amounts, strict=True):
        poll()
        shares[at] = amount / total
    return shares
