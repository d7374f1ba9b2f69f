"""Best responses under a user's own cost function, one user at a time.

Listed values are tried in turn, and numbers are searched by `scipy.optimize`. Any lie that a local
search finds is feasible, so the lower bound on regret holds.
"""

from collections.abc import Iterator, Sequence

import numpy as np
lazy from scipy.optimize import Bounds, minimize, minimize_scalar

from strategiclasso.game.limits import Menu
from strategiclasso.response.quadratic import discrete
from strategiclasso.response.quadratic.objective import Objective
from strategiclasso.runtime.arrays import Floats, Ints


class _User:
    """One user's search. Its report is kept in her own units, so that no value is rounded."""

    def __init__(self, problem: Objective, user: int, report: Floats) -> None:
        self.problem, self.x, self.slope = problem, problem.x[user], problem.slope[user]
        self.scale = problem.limits.world.scale
        self.lower, self.upper = problem.limits.edges(self.x)
        self.report, self.loss = report, self.loss_of(report)

    def loss_of(self, report: Floats) -> float:
        """Her cost plus her change in squared error. At the truth it is the truth's cost."""
        move, cost = (report - self.x) / self.scale, self.problem.cost
        paid = cost.own(report, self.x) + np.abs(move) @ self.problem.prices.absolute
        if cost.has_jumps:
            paid += cost.jumps(self.x[None], move[None], self.problem.limits)[0]
        return float(move @ (self.problem.hessian @ move + 2 * self.slope) + paid)

    def consider(self, report: Floats) -> bool:
        """Adopt the report if it is better."""
        loss = self.loss_of(report)
        if better := loss < self.loss:
            self.report, self.loss = report, loss
        return better

    def pick(self, columns: Ints, options: Floats) -> bool:
        """Put the best row of `options` in these columns, and say whether that helped.

        The function is never negative, so it is asked only about rows that would win without it.
        """
        hessian, absolute = self.problem.hessian, self.problem.prices.absolute
        rest = (self.report - self.x) / self.scale
        rest[columns] = 0.0
        moves, pull = (options - self.x[columns]) / self.scale[columns], hessian @ rest
        floors = np.vecdot(
            moves, moves @ hessian[np.ix_(columns, columns)] + 2 * (self.slope + pull)[columns]
        )
        floors += rest @ (pull + 2 * self.slope)
        floors += np.abs(moves) @ absolute[columns] + np.abs(rest) @ absolute
        floors[(self.problem.limits.direction[columns] * moves < 0).any(axis=1)] = np.inf
        improved = False
        for row in np.argsort(floors):
            if floors[row] >= self.loss:
                break
            if (options[row] != self.report[columns]).any():
                report = self.report.copy()
                report[columns] = options[row]
                improved |= self.consider(report)
        return improved

    def along(self, start: Floats, ray: Floats, low: float, high: float) -> None:
        """Consider the reports start + t × ray, for t from `low` to `high`."""
        if low < high:
            best = minimize_scalar(lambda t: self.loss_of(start + t * ray), bounds=(low, high)).x
            for length in (low, high, best):
                self.consider(start + length * ray)

    def descend(self, columns: Ints, unit: float) -> None:
        """Search from her report in these columns. `unit` is the size of the loss at stake."""
        x, scale = self.x[columns], self.scale[columns]
        lower, upper = self.lower[columns], self.upper[columns]
        start, before = self.report, self.loss

        def report_at(move: Floats) -> Floats:
            report = start.copy()
            report[columns] = x + move * scale
            return report

        found = minimize(
            lambda move: (self.loss_of(report_at(move)) - before) / unit,
            (start[columns] - x) / scale,
            method="L-BFGS-B",
            bounds=Bounds((lower - x) / scale, (upper - x) / scale),
            tol=1e-5,
        )
        self.consider(report_at(found.x))


def _users(problem: Objective, moves: Floats) -> list[_User]:
    reports = problem.limits.reports(problem.x, moves)
    return [_User(problem, user, report) for user, report in enumerate(reports)]


def _moves(problem: Objective, users: Sequence[_User]) -> Floats:
    return problem.moves_to(np.reshape([user.report for user in users], problem.x.shape))


def _options(user: _User, menu: Menu, or_truth: bool) -> Floats:
    at, limits = menu.columns, user.problem.limits
    if or_truth and limits.lower[at.start] <= user.x[at.start] <= limits.upper[at.start]:
        return np.vstack([menu.values, user.x[at]])
    return menu.values


def _combinations(options: Sequence[Floats]) -> Floats:
    places = np.indices([len(each) for each in options]).reshape(len(options), -1)
    return np.hstack([each[at] for each, at in zip(options, places, strict=True)])


def choose(problem: Objective, menus: Sequence[Menu], start: Floats, *, or_truth: bool) -> Floats:
    """As `discrete.choose`, which it is if there is no cost function."""
    if problem.cost.function is None:
        return discrete.choose(problem, menus, start, or_truth=or_truth)
    columns = [np.arange(menu.columns.start, menu.columns.stop) for menu in menus]
    users = _users(problem, start)
    for user in users:
        options = [_options(user, menu, or_truth) for menu in menus]
        if discrete.enumerable(menus, or_truth=or_truth):
            user.pick(np.concatenate(columns), _combinations(options))
            continue
        for _ in range(discrete.SWEEPS):
            if not sum(map(user.pick, columns, options, strict=True)):
                break
    return _moves(problem, users)


def along(problem: Objective, ray: Floats, costless: Floats, allowed: Sequence[Floats]) -> Floats:
    """The best multiple of each user's `ray`, which leads away from the defaults.

    It is sought between the truth and the `costless` best multiple and, if the truth has a cost,
    towards the defaults too. `allowed` holds the least and the greatest multiples.
    """
    nearest, default = np.clip(0.0, *allowed), np.clip(-1.0, *allowed)
    users = _users(problem, costless[:, None] * ray)
    for at, user in enumerate(users):
        for end in (costless[at], default[at])[: 2 if problem.truth_cost[at] else 1]:
            user.along(user.x, ray[at] * user.scale, *sorted([nearest[at], end]))
    return _moves(problem, users)


def _single_changes(user: _User, start: Floats, numbers: Ints) -> Iterator[Floats]:
    """The reports that change one number of `start` as would be best without the function."""
    problem = user.problem
    slope = user.slope + problem.hessian @ ((start - user.x) / user.scale)
    for j in numbers[(problem.matters & (problem.hessian.diagonal() > 0))[numbers]]:
        report = start.copy()
        wanted = start[j] - slope[j] / problem.hessian[j, j] * user.scale[j]
        report[j] = np.clip(wanted, user.lower[j], user.upper[j])
        yield report


def anywhere(problem: Objective, costless: Floats) -> Floats:
    """The best moves of the numbers, searched for from the moves that ignore the function."""
    limits, numbers = problem.limits, np.flatnonzero(problem.limits.continuous)
    if problem.cost.function is None or not len(numbers):
        return costless
    users = _users(problem, costless)
    at_stake = np.abs(np.vecdot(costless, problem.slope)) + problem.truth_cost
    for at in np.flatnonzero(at_stake > 0):
        user = users[at]
        nearest = np.where(limits.continuous, user.x.clip(user.lower, user.upper), user.report)
        # The optimum is near the costless best report if the function is mild, else the truth.
        user.along(nearest, user.report - nearest, 0.0, 1.0)
        user.descend(numbers, at_stake[at])
        _keep_few_changes(user, nearest, numbers, at_stake[at])
    return _moves(problem, users)


def _keep_few_changes(user: _User, nearest: Floats, numbers: Ints, unit: float) -> None:
    """Try reports that leave numbers true, where a function may have a kink or a jump."""
    improved = sum(user.pick(numbers[[at]], nearest[None, [j]]) for at, j in enumerate(numbers))
    improved += sum(map(user.consider, _single_changes(user, nearest, numbers)))
    changed = numbers[user.report[numbers] != nearest[numbers]]
    if improved and len(changed):
        user.descend(changed, unit)
