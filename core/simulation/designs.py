"""Simulated studies with several groups, visits or times to an event, as arrays or as counts."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import special

from core.arrays import Floats, Mask
from core.study.counts import SiteCounts
from core.study.matrix import Matrix
from core.study.sites import Sites, bounds_of

SITES_PER_CLUSTER = 5
SHARE_CHANGED = 0.03
SHARE_MOVED = 0.15
"""The shares of the clusters that the outcome changes, and that the plate and age each move."""
LIKE_THEIR_GROUP = 0.8
MEAN_TIME = 1000


@dataclass(frozen=True)
class StudyDesign:
    """The design of a simulated study. Everyone has an age and a plate, and both move some sites."""

    n_people: int = 40
    n_groups: int = 2
    n_visits: int = 1
    share_with_event: float = 0.0
    """Above 0, the outcome is a time to an event, and the groups mean nothing."""
    effect: float = 0.0
    """In logits: of a group, of its later visits, or of one unit of the log hazard. 0 gives a null study."""
    confounder: Literal["", "plate", "age"] = ""
    """It goes with the outcome. With visits, it is the last visit's plate, or an age that shapes the change."""
    drift: float = 0.0
    """The SD of each person's own change by the last visit, in logits, at half of the sites."""
    n_sites: int = 1000
    truth: int | None = None
    """Studies with the same number here share their sites' levels and effects. By default it is the seed."""
    seed: int = 0


@dataclass(frozen=True)
class DesignedStudy:
    """Simulated levels, with their sheet and the truth. The sites lie in clusters on one chromosome."""

    levels: Floats
    """Samples × sites."""
    sheet: pd.DataFrame
    is_changed: Mask

    @property
    def sites(self) -> Sites:
        """The sites' positions."""
        numbers = np.arange(len(self.is_changed))
        positions = 2000 * (numbers // SITES_PER_CLUSTER) + 40 * (numbers % SITES_PER_CLUSTER) + 101
        return Sites(("chr1",), bounds_of([len(numbers)]), positions.astype(np.uint32))

    @property
    def betas(self) -> pd.DataFrame:
        """The levels as samples × sites, with each site named by its position."""
        return pd.DataFrame(self.levels, self.sheet.index, self.sites.ids(slice(None)))

    def as_matrix(self) -> Matrix:
        """The levels as an array's."""
        betas = self.betas.T.sort_index()
        return Matrix(
            betas.index.to_numpy(str), tuple(betas.columns), np.ascontiguousarray(betas, np.float32), True, ()
        )

    def as_counts(self, depth: float | Floats = 25, seed: int = 0) -> SiteCounts:
        """Reads drawn from the levels, at one mean depth or at each sample's own."""
        rng = np.random.default_rng([seed, 2])
        means = np.outer(depth, rng.gamma(6, 1 / 6, self.levels.shape[1]))
        total = rng.poisson(means, self.levels.shape).astype(np.uint16)
        return SiteCounts(self.sites, rng.binomial(total, self.levels).astype(np.uint16), total)


def simulate_design(design: StudyDesign) -> DesignedStudy:
    """Draw a study. The same design always gives the same study."""
    rng = np.random.default_rng([design.seed, 0])
    people, exposure = _people(design, rng)
    sheet = people.loc[people.index.repeat(design.n_visits)].reset_index(drop=True)
    owners, visits = np.divmod(np.arange(len(sheet)), design.n_visits)
    since_baseline = np.ones(len(sheet)) if design.n_visits == 1 else 1.0 * (visits > 0)
    if design.n_visits > 1:
        sheet.insert(0, "subject", [f"P{each:03d}" for each in owners])
        sheet.insert(2, "visit", [f"week {12 * each}" for each in visits])
        sheet["plate"] = sheet["plate"].where(visits == visits.max(), rng.choice(["A", "B"], len(sheet)))
    sheet.index = pd.Index([f"S{design.seed}_{each:04d}" for each in range(len(sheet))], name="sample")

    truth = np.random.default_rng([design.seed if design.truth is None else design.truth, 1])
    cluster = np.arange(design.n_sites) // SITES_PER_CLUSTER

    def of_some(share: float) -> Floats:
        return np.asarray((truth.random(cluster[-1] + 1) < share)[cluster], float)

    usual = truth.choice([-1.5, 1.3], cluster[-1] + 1)[cluster] + truth.normal(0, 0.6, design.n_sites)
    changes = of_some(SHARE_CHANGED) * -np.sign(usual)
    of_plate, of_age, of_time = (of_some(SHARE_MOVED) * truth.normal(size=design.n_sites) for _ in range(3))
    noise = truth.uniform(0.15, 0.4, design.n_sites)
    logits = usual + np.outer(design.effect * exposure[owners] * since_baseline, changes)
    # In one group, a change that age brings about would be a true change.
    ageing = (sheet["age"] - 55) / 20 * (since_baseline if design.n_groups > 1 else 1)
    logits += np.outer(sheet["plate"] == "A", of_plate) + np.outer(ageing, of_age)
    if design.n_visits > 1:  # people keep their own levels, and groups that are compared drift alike
        logits += 0.5 * rng.normal(size=(design.n_people, design.n_sites))[owners]
        logits += np.outer(visits * (design.n_groups > 1), 0.3 * of_time)
    logits += noise * rng.normal(size=logits.shape)
    if design.drift:
        slopes = design.drift * of_some(0.5) * rng.normal(size=(design.n_people, design.n_sites))
        logits += (visits[:, None] / visits.max()) ** 2 * slopes[owners]
    return DesignedStudy(special.expit(logits), sheet, changes != 0)


def _people(design: StudyDesign, rng: np.random.Generator) -> tuple[pd.DataFrame, Floats]:
    """A row for each person, and how much of the effect each has."""
    n = design.n_people
    groups = np.arange(n) % design.n_groups
    is_last = groups == design.n_groups - 1
    leans = is_last if not design.share_with_event else rng.random(n) < 0.5
    on_first_plate = (
        leans == (rng.random(n) < LIKE_THEIR_GROUP) if design.confounder == "plate" else rng.random(n) < 0.5
    )
    ages = (rng.normal(50, 9, n) + 14 * leans * (design.confounder == "age")).round()
    people = pd.DataFrame({"age": ages.astype(int), "plate": np.where(on_first_plate, "A", "B")})
    if not design.share_with_event:
        names = ["control", "case"] if design.n_groups == 2 else list("ABCDEFGHIJKL")
        people.insert(0, "group", np.array(names)[groups])
        return people, 1.0 * is_last
    risk = rng.normal(size=n)
    log_hazard = risk + {"": 0, "plate": 1.5 * on_first_plate, "age": (ages - 55) / 10}[design.confounder]
    event_times = rng.exponential(MEAN_TIME / np.exp(log_hazard))
    ends = rng.uniform(0.5, 1.5, n)
    ends *= np.quantile(event_times / ends, design.share_with_event)
    follow_up = {"time": np.ceil(np.minimum(event_times, ends)).astype(int), "event": 1 * (event_times <= ends)}
    return pd.DataFrame(follow_up).join(people), risk
