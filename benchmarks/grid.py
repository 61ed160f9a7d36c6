"""The full leave-one-out grid on a simulated 27K study, against a plain SciPy and scikit-learn loop.

The plain loop would take about an hour, so some of its folds and orders are timed and scaled up. Its
calls on that sample are also compared with ours.
"""

import time

import numpy as np
from joblib import cpu_count
from scipy import stats
from sklearn.decomposition import PCA
from threadpoolctl import threadpool_limits

from core.arrays import Floats, Mask
from core.msspca.grid import call_held_out, cross_validate_grid
from core.msspca.orders import SIZES, Order, Ranks, all_orders
from core.msspca.training import Training, prepare_training
from core.simulation.arrays import simulate_array, simulate_cohort

N_CPGS = 27_578
N_CASES = 75
N_CONTROLS = 77
SEVERITY = 0.1
"""Weak, as in the paper's cohort of this size. A strong signal would make our eigenvectors cheaper."""
FOLDS_TIMED = 3
ORDERS_TIMED_PER_FOLD = 41


def plain_ranks(values: Floats, is_case: Mask, ages: Floats) -> Ranks:
    cases = values[:, is_case]
    controls = values[:, ~is_case]
    higher = cases.mean(1) - controls.mean(1)
    wider = cases.var(1, ddof=1) - controls.var(1, ddof=1)
    age = stats.pearsonr(values, ages, axis=1)
    ranks: Ranks = {}
    for test, p, effect in (
        ("t", stats.ttest_ind(cases, controls, axis=1).pvalue, higher),
        ("mwu", stats.mannwhitneyu(cases, controls, axis=1, method="asymptotic").pvalue, higher),
        ("bartlett", stats.bartlett(cases, controls, axis=1).pvalue, wider),
        ("levene", stats.levene(cases, controls, axis=1, center="mean").pvalue, wider),
        ("age", age.pvalue, age.statistic),
    ):
        for direction, on_side in (("all", True), ("hyper", effect > 0), ("hypo", effect < 0)):
            ranks[test, direction] = stats.rankdata(np.where(on_side, p, 1))  # type: ignore[index]
    return ranks


def plain_calls(z: Floats, is_case: Mask, used: Mask, order: Order, ranks: Ranks) -> list[bool]:
    leading = np.argsort(order.rank_sums(ranks), kind="stable")
    calls = []
    for size in SIZES:
        samples = z[leading[:size]].T
        raw = PCA(1, random_state=0).fit(samples[used]).transform(samples)[:, 0]
        cases = raw[used & is_case].mean()
        controls = raw[used & ~is_case].mean()
        calls.append(bool((raw[~used][0] - (cases + controls) / 2) * (cases - controls) > 0))
    return calls


def time_plain_loop(training: Training, ages: Floats) -> tuple[float, float]:
    """Seconds for the whole grid, and the share of the timed calls that equal ours."""
    values = training.filled.astype(float)
    z = training.z(np.arange(len(training.filled))).astype(float)
    orders = all_orders(with_age=True)
    n_samples = len(ages)
    seconds = 0.0
    agreements = []
    for fold in range(FOLDS_TIMED):
        used = np.arange(n_samples) != fold
        timed = np.arange(fold, len(orders), len(orders) // ORDERS_TIMED_PER_FOLD)
        with threadpool_limits(1):
            started = time.perf_counter()
            ranks = plain_ranks(values[:, used], training.is_case[used], ages[used])
            tested = time.perf_counter()
            calls = [plain_calls(z, training.is_case, used, orders[index], ranks) for index in timed.tolist()]
            seconds += tested - started + (time.perf_counter() - tested) * len(orders) / len(timed)
        agreements.append(np.mean(call_held_out(training, ~used).reshape(len(orders), -1)[timed] == calls))
    return seconds * n_samples / FOLDS_TIMED, float(np.mean(agreements))


def simulated_study() -> tuple[Floats, Mask, Floats]:
    rng = np.random.default_rng(0)
    betas, sheet = simulate_cohort(simulate_array(N_CPGS, rng), "S", N_CASES, N_CONTROLS, SEVERITY, rng)
    return betas.to_numpy(np.float32), sheet["phenotype"].eq("case").to_numpy(), sheet["age"].to_numpy(float)


def main() -> None:
    values, is_case, ages = simulated_study()
    cross_validate_grid(prepare_training(values[:50], is_case, ages), np.arange(len(ages)) % 2)  # compile first

    started = time.perf_counter()
    training = prepare_training(values, is_case, ages)
    models = cross_validate_grid(training, np.arange(len(ages)))
    ours = time.perf_counter() - started
    plain, agreement = time_plain_loop(training, ages)
    print(f"{len(models):,} models, {N_CPGS:,} simulated CpGs × {len(ages)} samples, leave-one-out")
    print(f"Methylsift, {cpu_count()} cores: {ours:.1f} s")
    print(f"Plain loop, one thread: {plain:.0f} s (scaled from {FOLDS_TIMED} folds × {ORDERS_TIMED_PER_FOLD} orders)")
    print(f"Ratio: {plain / ours:.0f}; equal calls: {agreement:.2%}")


if __name__ == "__main__":
    main()
