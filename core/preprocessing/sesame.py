"""One sample's intensities to betas, by the chain of Zhou et al. 2018: colours, dye bias, pOOBAH and noob.

No other sample plays a part. Each step maps an intensity to a number, so it is a table of 65,536 entries.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from core.arrays import Floats, Integers, Mask
from core.preprocessing.pools import INTENSITIES, Pool, tally

GREEN, RED = 0, 1
MOST_DISTORTION = 10
FEWEST_IN_BACKGROUND = 100
LEAST_SIGNAL = 10
NOOB_OFFSET = 15


class DeadArrayError(ValueError):
    """The intensities hardly vary, or there are too few to normalise."""


@dataclass(frozen=True)
class Signals:
    """Raw intensities. The first axis of each is the colour: green, then red."""

    type_1: Integers
    """Colours × (methylated, unmethylated) × probes."""
    is_red: Mask
    """Each type I probe's colour, by the manifest."""
    type_2: Integers
    """Green is methylated, and red unmethylated."""
    negatives: Integers

    def raw(self) -> Integers:
        """(Methylated, unmethylated) × probes: those of type I, then of type II."""
        return np.hstack([np.where(self.is_red, self.type_1[RED], self.type_1[GREEN]), self.type_2])


def normalise(signals: Signals) -> tuple[Floats, Floats]:
    """Betas and detection p-values: of the type I probes, then of type II."""
    type_1 = signals.type_1
    if signals.is_red.all() or not signals.is_red.any():
        raise DeadArrayError
    is_red = _seen_red(type_1, signals.is_red)
    if is_red.all() or not is_red.any():
        raise DeadArrayError
    own = ~is_red, is_red
    in_band = [type_1[colour].compress(own[colour], axis=1) for colour in (GREEN, RED)]
    tallies = [tally(each.ravel()) for each in in_band]
    is_distorted = _is_distorted(in_band)
    dyes = [INTENSITIES] * 2 if is_distorted else _dye_tables(*(Pool.of(INTENSITIES, each) for each in tallies))
    p_tables = []
    tables = []
    for colour in (GREEN, RED):
        out_of_band = tally(type_1[colour].compress(~own[colour], axis=1).ravel())
        background = Pool.of(
            np.append(dyes[colour], INTENSITIES), np.append(out_of_band, tally(signals.negatives[colour]))
        )
        p_tables.append(background.share_above(dyes[colour]))
        tables.append(_noob(dyes[colour], background, tallies[colour] + tally(signals.type_2[colour])))
    brightest = np.hstack([type_1.max(axis=1), signals.type_2])
    p = np.minimum(p_tables[GREEN].take(brightest[GREEN]), p_tables[RED].take(brightest[RED]))
    if is_distorted:
        p[np.flatnonzero(~is_red)] = 1
    of_type_1 = np.where(is_red, tables[RED].take(type_1[RED]), tables[GREEN].take(type_1[GREEN]))
    of_type_2 = [tables[colour].take(signals.type_2[colour]) for colour in (GREEN, RED)]
    betas = [
        np.maximum(methylated, 1) / np.maximum(methylated + other, 2) for methylated, other in (of_type_1, of_type_2)
    ]
    return np.concatenate(betas), p


def _seen_red(type_1: Integers, by_manifest: Mask) -> Mask:
    """A variant can switch a probe's colour. One too dim to tell keeps the manifest's."""
    green, red = type_1.max(axis=1)
    is_red = red > green
    other = np.where(is_red, type_1[GREEN], type_1[RED])
    return np.where(
        np.maximum(green, red) < Pool.of(INTENSITIES, tally(other.ravel())).quantile(0.95), by_manifest, is_red
    )


def _is_distorted(in_band: list[Integers]) -> bool:
    """Whether the green channel has failed, so that the two colours cannot be matched."""
    totals = [np.sort(each.sum(axis=0, dtype=np.int32)) for each in in_band]
    (green_top, green), (red_top, red) = ((np.median(each[-20:]), each[len(each) // 2]) for each in totals)
    return bool(red_top * green > MOST_DISTORTION * green_top * red)


def _dye_tables(green: Pool, red: Pool) -> list[Floats]:
    """Each colour's quantiles move half way to the other's."""
    tables = []
    for own, other in ((green, red), (red, green)):
        targets = (own.values + other.quantile(own.mean_ranks)) / 2
        table = np.interp(INTENSITIES, own.values, targets)
        lowest, highest = int(own.values[0]), int(own.values[-1])
        table[:lowest] = INTENSITIES[:lowest] * targets[0] / max(lowest, 1)
        table[highest:] = INTENSITIES[highest:] + targets[-1] - highest
        tables.append(table)
    return tables


def _noob(dye: Floats, background: Pool, foreground: Integers) -> Floats:
    """The expected signal, if it is exponential and the background is normal (Triche et al. 2013)."""
    if background.counts[background.values > 0].sum() < FEWEST_IN_BACKGROUND:
        return dye
    levels = np.where(dye == 0, 1, dye)
    pool = Pool.of(np.where(background.values == 0, 1, background.values), background.counts)
    lower, median, upper = pool.quantile([0.25, 0.5, 0.75])
    if lower == upper:
        raise DeadArrayError
    mean, spread = Pool.of(pool.values, pool.counts * (pool.values < median + 10 * (upper - lower))).huber()
    if not spread:
        raise DeadArrayError
    signal = max(Pool.of(levels, foreground).huber()[0] - mean, LEAST_SIGNAL)
    t = (levels - mean - spread**2 / signal) / spread
    density_over_tail = np.sqrt(2 / np.pi) / special.erfcx(-t / np.sqrt(2))
    return np.asarray(np.maximum(spread * (t + density_over_tail), 1e-6) + NOOB_OFFSET)
