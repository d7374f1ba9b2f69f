"""A local search for many users' best reports at once, in few large calls of the models.

Each round tries other values for one attribute at a time, then the best of those changes together.
Between two series of rounds, users try each other's lies and start again from the best of them.
"""

from collections.abc import Callable, Sequence

import numpy as np

from strategiclasso.game.limits import Limits
from strategiclasso.game.rules import Scaled
from strategiclasso.response.expected_loss import Response
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.seeds import stream
from strategiclasso.world import Rows

type Options = list[tuple[slice, Floats]]
"""For each attribute, its columns and the values to try there: (users, values, columns)."""

_FACTORS = 1 + np.outer([-1, 1], 2.0 ** np.arange(-3, 7)).ravel()
_HALVINGS = 6
_FEWEST_ROUNDS, _MOST_ROUNDS, _FAILURES_TO_STOP = 3, 30, 3
_SPREAD_OUT, _LEVELS, _PEERS = 4, 32, 48  # values, levels and others' lies that are tried at once
_REACH = 4.0  # standard deviations from the truth, where there is no bound
_LENGTHS = 2.0 ** np.arange(-3, 3)


class Search:
    """Each user's best report so far, and its gain."""

    def __init__(self, x: Floats, limits: Limits, gains: Callable[[Ints, Floats], Floats]) -> None:
        self.x, self.limits, self.gains = x, limits, gains
        self.reports, self.gain = x.copy(), np.zeros(len(x))
        self.everyone, self.rng = np.arange(len(x)), stream(0, "search")

    def response(self) -> Response:
        """The moves to those reports that are feasible and gain anything."""
        moves = self.limits.moves_to(self.x, self.reports)
        lying = (self.gain > 0) & self.limits.admits(self.x, moves)
        return Response(np.where(lying[:, None], moves, 0.0), np.where(lying, self.gain, 0.0))

    def consider(self, who: Ints, reports: Floats) -> Floats:
        """Let user `who[i]` adopt `reports[i]` if it is her best yet. Gives each row's gain."""
        gains = self.gain[who]
        if len(new := np.flatnonzero((reports != self.reports[who]).any(axis=1))):
            gains[new] = self.gains(who[new], reports[new])
        rising = np.argsort(-gains, kind="stable")[::-1]  # so that the first of equals wins
        better = rising[gains[rising] > self.gain[who[rising]]]
        self.reports[who[better]], self.gain[who[better]] = reports[better], gains[better]
        return gains

    def consider_feasible(self, candidates: Sequence[Floats]) -> Floats:
        """Consider arrays with a row for each user. Gives their gains, with −∞ where infeasible."""
        who, gains = np.tile(self.everyone, len(candidates)), np.empty(0)
        if len(who):
            reports, gains = np.vstack(candidates), np.full(len(who), -np.inf)
            x = self.x[who]
            feasible = self.limits.admits(x, (reports - x) / self.limits.world.scale)
            gains[feasible] = self.consider(who[feasible], reports[feasible])
        return gains.reshape(len(candidates), len(self.x))

    def _consider_nearest(self, who: Ints, candidates: Sequence[Floats]) -> None:
        owners = np.tile(who, len(candidates))
        self.consider(owners, self.limits.accepted(self.x[owners], np.vstack(candidates)))

    def scale(self) -> None:
        """Try some factors, then narrow in on each user's best."""
        people, limits = Rows.of(self.x), self.limits
        best, step, most = np.outer([1, 0, -np.inf], np.ones(len(self.x)))
        factors = np.outer(_FACTORS, best)
        for halving in range(_HALVINGS + 1):
            reports = [Scaled(each[:, None]).reports(people, limits) for each in factors]
            gains = self.consider_feasible(reports)
            best = np.where(gains.max(axis=0) > most, factors[gains.argmax(0), self.everyone], best)
            most = np.maximum(most, gains.max(axis=0))
            step = step / 2 if halving else np.maximum(np.abs(best - 1), 0.125) / 2
            factors = best + np.outer([-1, 1], step)

    def _start_from(self, reports: Floats) -> None:
        self.reports, self.gain = reports.copy(), self.gains(self.everyone, reports)

    def _change_one(self, who: Ints, options: Options) -> tuple[list[Floats], Floats]:
        """Try each option alone. Gives reports that combine the best, and the gain's gradient."""
        before, gain = self.reports[who], self.gain[who]
        tried = []
        for columns, values in options:
            rows = np.repeat(before, values.shape[1], axis=0)
            rows[:, columns] = values.reshape(len(rows), -1)
            tried.append(rows)
        owners = np.concatenate([who.repeat(values.shape[1]) for _, values in options])
        gains = np.split(self.consider(owners, np.vstack(tried)), np.cumsum(list(map(len, tried))))
        best, rise, gradient = before.copy(), np.zeros_like(before), np.zeros_like(before)
        for (columns, values), own in zip(options, gains, strict=False):
            own, at = own.reshape(len(who), -1), np.arange(len(who))
            best[:, columns] = values[at, own.argmax(axis=1)]
            rise[:, columns] = np.nan_to_num(own.max(axis=1) - gain)[:, None]
            if self.limits.continuous[columns.start]:  # its first two values are a step either way
                run = (values[:, 1] - values[:, 0]) / self.limits.world.scale[columns]
                climb = np.nan_to_num(own[:, 1:2] - own[:, :1], posinf=0, neginf=0)
                gradient[:, columns] = climb / np.where(run != 0, run, np.inf)
        ranked = -np.sort(-rise[:, [columns.start for columns, _ in options]], axis=1)
        counts = np.unique(np.geomspace(1, len(options), 7).round().astype(int))[1:]
        least = [np.maximum(ranked[:, [count - 1]], 1e-300) for count in counts]
        return [np.where(rise >= each, best, before) for each in least] or [before], gradient

    def hide(self) -> None:
        """Hide or disclose attributes for as long as that helps."""
        x, limits, who = self.x, self.limits, self.everyone
        hidden = np.where(limits.direction * (limits.default - x) >= 0, limits.default, x)
        inside = ~limits.movable | ((x >= limits.lower) & (x <= limits.upper))
        either = np.stack([np.where(inside, x, hidden), hidden], axis=1)
        self._start_from(either[:, 0])
        self._consider_nearest(who, [hidden])
        for _ in range(2 * _FEWEST_ROUNDS):
            gain = self.gain[who]
            options = [(f.columns, either[who][:, :, f.columns]) for f in limits.movable_fields]
            combined, _ = self._change_one(who, options)
            self.consider(np.tile(who, len(combined)), np.vstack(combined))
            if not len(who := who[self.gain[who] > gain]):
                break

    def _options(self, who: Ints, step: Floats) -> Options:
        """Levels; and numbers near the report, back towards the truth, and all over their range."""
        limits, x, now, scale = self.limits, self.x[who], self.reports[who], self.limits.world.scale
        lower, upper = limits.edges(x)
        low = np.where(np.isinf(lower), np.minimum(x, now) - _REACH * scale, lower)
        high = np.where(np.isinf(upper), np.maximum(x, now) + _REACH * scale, upper)
        # The outer two strata reach past the ends, so that the ends themselves are tried.
        places = np.arange(_SPREAD_OUT)[:, None, None] + self.rng.random((_SPREAD_OUT, *x.shape))
        near = step[:, None] * scale
        numbers = [
            *(now - near, now + near, x, np.broadcast_to(limits.default, x.shape)),
            x + (now - x) * self.rng.random(x.shape) ** 0.5,
            now + scale * self.rng.standard_normal(x.shape),
            *(low + (high - low) * (places / _SPREAD_OUT * 1.3 - 0.15)),
        ]
        values = np.clip(numbers, lower, upper).swapaxes(0, 1)
        options = [(slice(j, j + 1), values[:, :, [j]]) for j in np.flatnonzero(limits.continuous)]
        for menu in limits.menus:
            at, levels = menu.columns, self.rng.permutation(menu.values)[:_LEVELS]
            allowed = (limits.direction[at] * (levels - x[:, None, at]) >= 0).all(2, keepdims=True)
            options.append((at, np.where(allowed, levels, now[:, None, at])))
        return options

    def _descend(self, rounds: int) -> None:
        scale, numbers = self.limits.world.scale, self.limits.continuous
        who, step, failures = self.everyone, np.full(len(self.x), 0.5), np.zeros(len(self.x))
        earlier = self.reports.copy()
        for _ in range(rounds):
            before, gain = self.reports[who], self.gain[who]
            combined, gradient = self._change_one(who, self._options(who, step[who]))
            size = np.linalg.norm(gradient, axis=1)
            uphill = gradient * scale * (step[who] / np.where(size > 0, size, 1.0))[:, None]
            self._consider_nearest(who, combined + [before + t * uphill for t in _LENGTHS])
            # Going on along the last two steps crosses a narrow valley: parallel tangents.
            now = self.reports[who]
            onward = (now - earlier[who]) * numbers
            self._consider_nearest(who, [now + t * onward for t in _LENGTHS])
            earlier[who] = before
            moved = np.linalg.norm((self.reports[who] - before) * numbers / scale, axis=1)
            step[who] = np.clip(moved / 2, step[who] / 3, 1.0)
            improved = self.gain[who] > gain + 1e-4 * np.abs(self.gain[who])
            failures[who] = np.where(improved, 0, failures[who] + 1)
            if not len(who := who[failures[who] < _FAILURES_TO_STOP]):
                break

    def _others_lies(self) -> list[Floats]:
        """Some peers' whole reports, and their changes alone. No user is her own peer."""
        turns = 1 + self.rng.permutation(max(len(self.x) - 1, 1))[: _PEERS // 2]
        peers = [np.roll(self.everyone, turn) for turn in turns]
        changed = self.limits.whole_attributes(self.reports != self.x)
        return [self.reports[at] for at in peers] + [
            np.where(changed[at], self.reports[at], self.x) for at in peers
        ]

    def anywhere(self, budget: float) -> None:
        """Search all feasible reports, trying about `budget` for each user at most."""
        x, limits = self.x, self.limits
        lowest, highest = limits.edges(x)
        self._start_from(np.where(limits.movable, limits.nearest(x).clip(lowest, highest), x))
        a_round = sum(values.shape[1] for _, values in self._options(self.everyone[:1], np.ones(1)))
        rounds = int(np.clip(budget / (a_round + 20), _FEWEST_ROUNDS, _MOST_ROUNDS))
        self._descend(rounds - rounds // 2)
        withheld = np.broadcast_to(limits.default, x.shape)
        starts = [[withheld, *self._others_lies()]]
        if np.isinf(budget):  # also from the defaults, and from each attribute's alone
            alone = [
                np.where(limits.marking(f.columns), withheld, x) for f in limits.movable_fields
            ]
            starts += [[withheld], alone or [x]]
        for candidates in starts:
            again = Search(x, limits, self.gains)
            again._start_from(limits.accepted(x, candidates[0]))
            again._consider_nearest(self.everyone, candidates)
            again._descend(rounds // 2)
            self.consider(self.everyone, again.reports)
        self._consider_nearest(self.everyone, self._others_lies())
