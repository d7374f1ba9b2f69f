"""Verdicts and coverage under heavy tails, where the regret is known exactly, over 200 seeds.

Run from the project's root: `python -m benchmarks.heavy_tails`. It fails if a regret of twice the
tolerance is certified in over 2.5% of seeds, or if bounds not labelled approximate cover under 93%.
"""

import sys

from tests.heavy_tails import P, four_rows, normal, normal_rows, own_prior, skewed, student, tally

SEEDS = int(sys.argv[1]) if len(sys.argv) > 1 else 200
NOISES = {f"t({df})": student(df) for df in (2.05, 2.5, 3, 4, 5)} | {"Skewness 20": skewed}


def games(share):
    for name, noise in NOISES.items():
        yield f"{name}, n = 50", normal_rows(noise, share=share)
        yield f"{name}, n = 4", four_rows(noise, share=share)
    for extra in range(1, 7):
        yield f"Normal, n = p + {extra}", normal_rows(normal, P + extra, share)


def covered(counts):
    return f"{counts.covered} of {counts.exact}" if counts.exact else "all approximate"


def row(name, twice, half):
    """Print the game's figures, and return whether they meet the targets."""
    adding, fixed = tally(*twice, SEEDS), tally(*twice, SEEDS, fits=2000)
    cells = [name, max(adding.certified, fixed.certified), adding.refuted]
    cells += [covered(adding), covered(fixed), tally(*half, SEEDS).certified]
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    return all(
        c.certified <= 0.025 * SEEDS and c.covered >= 0.93 * c.exact for c in (adding, fixed)
    )


if __name__ == "__main__":
    print("| Game | Certified | Refuted | Covered | Covered at 2,000 fits | Half: certified |")
    print("|---|---|---|---|---|---|")
    pairs = zip(games(0.02), games(0.005), strict=True)
    met = [row(name, twice, half) for (name, twice), (_, half) in pairs]
    for df in (2.2, 3):  # only draws and losses can reveal these tails
        row(f"Own t({df}) prior", own_prior(df), own_prior(df, 0.005))
    sys.exit(0 if all(met) else "A target was missed.")
