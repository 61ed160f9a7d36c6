"""Every sample's signed divergence over one stretch of the genome."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.detection.potential import PotentialDmps
from core.detection.profile import signal_at
from core.detection.validation import Learner
from core.errors import InputError
from core.phrases import quoted
from core.study.genes import Annotation
from core.study.sites import Sites, chromosome_key

MOST_SITES_PER_SAMPLE = 400
INTERVAL = re.compile(r"(.+):\s*([\d,]{1,14})\s*[-–]\s*([\d,]{1,14})")
GENE_MARGIN = 1000
REGION_MARGIN = 200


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


def intervals(table: pd.DataFrame) -> list[str]:
    rows = zip(table["chrom"], table["start"], table["end"], strict=True)
    return [f"{chrom}:{max(start - REGION_MARGIN, 1)}-{end + REGION_MARGIN}" for chrom, start, end in rows]


def find_interval(wanted: str, annotation: Annotation | None, sites: Sites) -> tuple[str, int, int]:
    """`wanted` is a gene's name, or an interval such as chr1:1000-2000."""
    text = wanted.strip()
    if annotation and len(named := annotation.genes[annotation.genes["name"].str.casefold() == text.casefold()]):
        chromosome, start, end = named.iloc[0][["chrom", "start", "end"]]
        start = max(start - GENE_MARGIN, 1)
        end = end + GENE_MARGIN
    elif match := INTERVAL.fullmatch(text):
        chromosome = match[1]
        start, end = sorted(int("0" + bound.replace(",", "")) for bound in match.groups()[1:])
    else:
        raise InputError(
            f"{quoted(text)} is neither a known gene nor an interval.", "Type a name, or one like chr1:1000-2000."
        )
    if chromosome_key(chromosome) not in map(chromosome_key, sites.chromosomes):
        raise InputError(f"The data have no chromosome {quoted(chromosome)}.", "Check the name.")
    return chromosome, int(start), int(end)


def locus_signal(
    learner: Learner,
    potential: PotentialDmps,
    cutoff: float,
    annotation: Annotation | None,
    wanted: str,
) -> Locus:
    chromosome, start, end = find_interval(wanted, annotation, learner.measured.sites)
    measured = learner.measured
    roles = learner.roles
    sites = learner.measured.sites
    name, rows = next(each for each in sites.by_chromosome() if chromosome_key(each[0]) == chromosome_key(chromosome))
    ends = np.clip([start, end + 1], 0, 2**32 - 1).astype(np.uint32)  # or NumPy would convert every position
    inside = slice(*(rows.start + np.searchsorted(sites.positions[rows], ends)).tolist())
    tables = []
    for sample, dmps in zip(potential.samples, potential.dmps(cutoff), strict=True):
        number = roles.samples.index(sample)
        reference = roles.reference_for(number)
        found = signal_at(measured, number, reference, learner.settings, learner.whole_study[sample].priors, inside)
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
