"""How far the inner loops are from what this machine can do, on one core."""

from lasso_peers import fastest, print_row

from strategiclasso.estimation import Procedure
from strategiclasso.runtime import parallel
from strategiclasso.runtime.seeds import stream
from strategiclasso.world import variates

NUMBERS = 1 << 19


def nanoseconds(call, count):
    return fastest(call, 30)[0] / count * 1e9


def row(loop, ours, limit, theirs):
    print_row(loop, f"{ours:.3g}", limit, f"{theirs:.3g}", f"{ours / theirs:.1f}×")


def main():
    rng = stream(0)
    print_row("Loop", "ns", "Limit", "ns", "Over the limit", header=True)
    bits = nanoseconds(lambda: rng.bit_generator.random_raw(NUMBERS), NUMBERS)
    student = nanoseconds(lambda: variates.student(rng, 5, (NUMBERS,)), NUMBERS)
    normal = nanoseconds(lambda: variates.normal(rng, (NUMBERS,)), NUMBERS)
    row("A t variate", student, "its 32 random bits", bits / 2)
    row("A normal variate", normal, "its 32 random bits", bits / 2)

    square = rng.normal(size=(1000, 1000))
    other = square.copy()
    peak = nanoseconds(lambda: square @ other, 1000**3)
    for n, p in [(20_000, 100), (400, 200)]:
        x = rng.normal(size=(1, n, p))
        y = x.sum(axis=2) + rng.normal(size=(1, n))
        lasso = Procedure("lasso", "fixed(value=0.01)")
        fit = nanoseconds(lambda x=x, y=y, lasso=lasso: lasso.fit(x, y, rng), n * p * p / 2)
        row(f"A dense fit at {n:,} × {p}, per product in x'x", fit, "BLAS at its peak", peak)


if __name__ == "__main__":
    with parallel.workers(1):
        main()
