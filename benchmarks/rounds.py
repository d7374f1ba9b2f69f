"""The users' part of a round against plain Mesa, and the memory of a million users.

The users' part is revising, being served and being recorded, once the statistician has been
fitted and forecast. The plain Mesa agents do the same arithmetic one by one, with the same
forecast and its matrix already inverted, and must end with the same reports and losses.
Times are CPU seconds on one core. Memory is the peak resident size of a process of its own.
"""

import resource
import statistics
import subprocess
import sys
import time

P, USERS, ROUNDS = 20, 100_000, 6
MANY_USERS, MANY_ROUNDS = 1_000_000, 50


def scenario(users, rounds, **group):
    import strategiclasso as sl

    return sl.Scenario(
        rounds=rounds,
        world={"n": 100, "p": P, "beta": {"kind": "paper", "nonzero": 5}},
        statistician={"policy": "rate"},
        users={"count": users} | group,
    )


def plain_model(ours):
    """A Mesa model with the same users, each of whom does her own arithmetic."""
    import mesa
    import numpy as np

    world, forecast = ours.world, ours.cohorts[0].forecast
    center, scale, held = world.center, world.scale, forecast.split.held_out
    chosen, penalties = forecast.split.rule.loss, forecast.split.rule.penalties
    hessians = [chosen.curvature + penalty * np.eye(P) for penalty in penalties]
    inverse = np.linalg.inv(hessians[2])

    class PlainUser(mesa.Agent):
        def __init__(self, model, user):
            super().__init__(model)
            self.x, self.ideal, self.effort = user.attributes, user.ideal, user.effort
            self.z, self.row = np.append((self.x - center) / scale, 1.0), user.row
            self.report, self.move = self.x, None

        def expected_gain(self, move):
            return -move @ (held.curvature @ move + 2 * (held.cross @ self.z))

        def revise(self):
            slope, ray = chosen.cross @ self.z, self.x / scale
            length = -(ray @ slope) / (ray @ hessians[1] @ ray)
            moves = -ray, length * ray, -inverse @ slope  # opt_out, scale, free
            gains = [-m @ (h @ m + 2 * slope) for m, h in zip(moves, hessians, strict=True)]
            best = moves[gains.index(max(gains))]
            self.move = best if max(gains) > 0 and self.expected_gain(best) > self.effort else None
            self.report = self.x if self.move is None else self.x + best * scale

        def step(self, revising, coef, intercept):
            if revising[self.row]:
                self.revise()
            self.loss = self.truthful_loss = (self.x @ coef + intercept - self.ideal) ** 2
            self.believed_gain = 0.0
            if self.move is not None:
                self.loss = (self.report @ coef + intercept - self.ideal) ** 2
                self.believed_gain = self.expected_gain(self.move)

    model = mesa.Model(rng=0)
    for user in ours.users:
        PlainUser(model, user)
    return model


def plain_round(model, revising, statistician):
    model.agents.do("step", revising, statistician.coef, statistician.intercept)
    names = "loss", "truthful_loss", "believed_gain"
    return {name: model.agents.agg(name, sum) / USERS for name in names}


def speed(revise):
    """Median seconds a round, ours and plain Mesa's."""
    import numpy as np

    import strategiclasso as sl

    ours = sl.Model(scenario(USERS, ROUNDS, lies=["opt_out", "scale", "free"], revise=revise))
    everybody, plain, times = np.ones(USERS, dtype=bool), None, []
    for ours.round in range(ROUNDS):
        ours.refit()
        ours.forecast()
        assert ours.cohorts[0].forecast.regret.mean > 0
        plain = plain or plain_model(ours)
        revising = (ours.stream("revise", 0).random(USERS) < revise).tolist()
        started = time.process_time()
        ours.revise(everybody)
        ours.serve()
        ours.record()
        between = time.process_time()
        means = plain_round(plain, revising, ours.statistician)
        times.append((between - started, time.process_time() - between))
        for name, mean in means.items():
            np.testing.assert_allclose(ours.rounds[name].iloc[-1], mean, rtol=1e-6)
    reports = [agent.report for agent in plain.agents]
    np.testing.assert_allclose(ours.population.reports, reports, atol=1e-6)
    ours.close()
    return [statistics.median(column) for column in zip(*times, strict=True)]


def memory():
    """Print the peak megabytes after ten rounds and after all, and the CPU seconds."""
    import strategiclasso as sl

    model = sl.Model(scenario(MANY_USERS, MANY_ROUNDS))
    while model.running:
        model.step()
        if model.round in (10, MANY_ROUNDS):
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            print(peak / 1e6 * (1 if sys.platform == "darwin" else 1024))
    print(time.process_time())


def main():
    # A child's peak memory starts from its parent's, so it runs while this process is small.
    child = subprocess.run([sys.executable, __file__, "--memory"], capture_output=True, check=True)
    early, late, seconds = map(float, child.stdout.split())

    from strategiclasso.runtime import parallel

    print(f"| {USERS:,} users, p = {P} | strategiclasso, ms | plain Mesa, ms | ratio |")
    print("|---|---:|---:|---:|")
    for revise in (0.2, 1.0):
        with parallel.workers(1):
            ours, plain = speed(revise)
        print(f"| revise = {revise} | {1e3 * ours:.0f} | {1e3 * plain:,.0f} | {plain / ours:.1f} |")
    print(f"\n| Users | Peak MB after 10 rounds | after {MANY_ROUNDS} | CPU seconds |")
    print("|---|---:|---:|---:|")
    print(f"| {MANY_USERS:,}, p = {P} | {early:,.0f} | {late:,.0f} | {seconds:.0f} |")


if __name__ == "__main__":
    memory() if "--memory" in sys.argv else main()
