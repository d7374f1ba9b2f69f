"""Can a statistician who does not know β leave users little to gain, and stay accurate?

First, the paper's designs with informed users and free lies. The target, on Design 1 with p = 100
and n = 200 or 400, is a regret 50 times below `paper`'s and 2 times below `cv`'s, at a truthful
loss no higher than `cv`'s. A ratio is the rival's lower bound over the challenger's upper bound, so
it errs against the challenger.

Second, the proxy, with users who share its prior and users who do not.
"""

import argparse
import itertools

from lasso_peers import print_row

import strategiclasso as sl
from strategiclasso.equilibrium.group_verdict import GroupVerdict
from strategiclasso.views.numbers import number, span

CHALLENGER = "post_lasso:ebic"
TARGETED = {(1, 200, 100), (1, 400, 100)}
OTHER_PRIORS = ["sparse(nonzero=5, sd=2)", "gaussian(sd=0.45)", "noisy(sd=0.5)", "informed"]


def regret(found: GroupVerdict) -> str:
    return span(number(found.regret.lower), number(found.regret.upper))


def findings(
    scenario: sl.Scenario, policies: list[str], fits: int | None
) -> list[list[GroupVerdict]]:
    """For each group, a finding for each policy."""
    result = sl.compare(scenario, policies, fits=fits, rounds=False, curves=False)
    by_policy = [each.judgement.groups for each in result.contenders]
    return [list(group) for group in zip(*by_policy, strict=True)]


def designs(widths: list[int], fits: int) -> None:
    print_row(
        *("Design", "n", "p", "`paper` regret", "`cv` regret", f"`{CHALLENGER}` regret"),
        *("below `paper`", "below `cv`", "`cv` loss", f"`{CHALLENGER}` loss", "Target"),
        header=True,
    )
    for design, p, n in itertools.product((1, 3), widths, (100, 200, 400)):
        users = {"prior": "informed", "lies": "free"}
        changes = {"world.n": n, "world.p": p, "users": users}
        scenario = sl.Scenario.load(f"design{design}").replace(changes)
        ((paper, cv, ours),) = findings(scenario, ["paper", "cv", CHALLENGER], fits)
        ratios = [rival.regret.lower / ours.regret.upper for rival in (paper, cv)]
        as_accurate = (ours.truthful_loss - cv.truthful_loss).interval.upper <= 0
        met = ratios[0] >= 50 and ratios[1] >= 2 and as_accurate
        print_row(
            *(design, n, p, regret(paper), regret(cv), regret(ours)),
            *(f"{number(ratio, 2)}×" for ratio in ratios),
            *(number(found.truthful_loss.mean) for found in (cv, ours)),
            ("met" if met else "missed") if (design, n, p) in TARGETED else "",
        )


def proxy() -> None:
    print_row(
        *("Users' prior", "Fits", "`paper` loss", "regret", "verdict"),
        *("`proxy:paper` loss", "regret", "verdict"),
        header=True,
    )
    shared = sl.Scenario.load("proxy")
    others = shared.replace({"users": [{"prior": prior, "lies": "free"} for prior in OTHER_PRIORS]})
    for scenario, fits in ((shared, None), (others, 4000)):
        for pair in findings(scenario, ["paper", "proxy:paper"], fits):
            cells = [(number(f.truthful_loss.mean), regret(f), f"`{f.verdict}`") for f in pair]
            name = f"`{pair[0].prior}`" + ", the proxy's own" * (scenario is shared)
            print_row(name, f"{pair[0].fits:,}", *cells[0], *cells[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--p", type=int, nargs="+", default=[100], help="the paper has 100 250 500")
    parser.add_argument("--fits", type=int, default=1000, help="for each cell of the designs")
    arguments = parser.parse_args()
    designs(arguments.p, arguments.fits)
    print()
    proxy()


if __name__ == "__main__":
    main()
