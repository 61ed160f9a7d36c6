"""Every sample's signed divergence over one stretch of the genome."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.detection.potential import Potential
from core.detection.profile import signal_at
from core.detection.validation import Learner
from core.io.annotation import Annotation
from core.study.sites import chromosome_key

MOST_SITES_PER_SAMPLE = 400


@dataclass(frozen=True)
class Locus:
    chromosome: str
    start: int
    end: int
    samples: dict[str, bool]
    """Whether each is a case."""
    signal: pd.DataFrame
    """sample, pos, signed (positive for a gain), is_dmp. Over a long stretch, each sample's strongest sites."""
    genes: pd.DataFrame
    exons: pd.DataFrame


def locus_signal(
    learner: Learner,
    potential: Potential,
    cutoff: float,
    annotation: Annotation | None,
    chromosome: str,
    start: int,
    end: int,
) -> Locus:
    reads, roles, sites = learner.reads, learner.roles, learner.reads.counts.sites
    name, rows = next(each for each in sites.by_chromosome() if chromosome_key(each[0]) == chromosome_key(chromosome))
    ends = np.clip([start, end + 1], 0, 2**32 - 1).astype(np.uint32)  # or NumPy would convert every position
    inside = slice(*(rows.start + np.searchsorted(sites.positions[rows], ends)).tolist())
    tables = []
    for sample, dmps in zip(potential.samples, potential.dmps(cutoff), strict=True):
        number = roles.samples.index(sample)
        reference = roles.reference_for(number, np.ones_like(roles.is_case))
        found = signal_at(reads, number, reference, learner.settings, learner.whole_study[sample].priors, inside)
        found = found.take(np.argsort(-found.divergence)[:MOST_SITES_PER_SAMPLE])
        columns = {
            "pos": sites.positions[found.sites],
            "signed": np.sign(found.tv) * found.divergence,
            "is_dmp": np.isin(found.sites, dmps.sites[(dmps.sites >= inside.start) & (dmps.sites < inside.stop)]),
        }
        tables.append(pd.DataFrame({"sample": sample} | columns))
    genes = exons = pd.DataFrame()
    if annotation:
        known = annotation.genes
        genes = known[
            (known["chrom"].map(chromosome_key) == chromosome_key(name))
            & (known["start"] <= end)
            & (known["end"] >= start)
        ]
        exons = annotation.exons[annotation.exons["gene"].isin(genes.index)]
    return Locus(
        name,
        start,
        end,
        dict(zip(potential.samples, potential.is_case.tolist(), strict=True)),
        pd.concat(tables),
        genes,
        exons,
    )
