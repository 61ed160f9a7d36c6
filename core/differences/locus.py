"""One stretch of the genome: finding it, its genes, and each person's levels there."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.annotation.genes import GeneModels, has_name
from core.arrays import Floats, Integers, evenly_spaced, thinned
from core.errors import InputError
from core.phrases import quoted
from core.study.placement import Placement
from core.study.sites import Sites, chromosome_key

MOST_SITES = 300
INTERVAL = re.compile(r"(.+):\s*([\d,]{1,14})\s*[-–]\s*([\d,]{1,14})")
GENE_MARGIN = 1000
REGION_MARGIN = 200


def intervals(table: pd.DataFrame) -> list[str]:
    """Each row's region with a margin on both sides, as text such as chr1:1000-2000."""
    rows = zip(table["chrom"], table["start"], table["end"], strict=True)
    return [f"{chrom}:{max(start - REGION_MARGIN, 1)}-{end + REGION_MARGIN}" for chrom, start, end in rows]


def find_interval(wanted: str, annotation: GeneModels | None, sites: Sites) -> tuple[str, int, int]:
    """The chromosome, start and end of a locus. Raises InputError if it is unknown.

    `wanted` is a gene's name, or an interval such as chr1:1000-2000.
    """
    text = wanted.strip()
    if annotation and len(named := annotation.genes[has_name(annotation.genes["name"], text)]):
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


def genes_in(annotation: GeneModels | None, chromosome: str, start: int, end: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The genes that overlap a stretch, and their exons."""
    if not annotation:
        return pd.DataFrame(), pd.DataFrame()
    known = annotation.genes
    near = known[(known["start"] <= end) & (known["end"] >= start)]
    genes = near[near["chrom"].map(chromosome_key) == chromosome_key(chromosome)]
    return genes, annotation.exons[annotation.exons["gene"].isin(genes.index)]


@dataclass(frozen=True)
class LocusLevels:
    """Each individual's levels in one stretch of the genome, with its genes."""

    chromosome: str
    start: int
    end: int
    sites: pd.DataFrame
    """pos, island, and any q and significant, indexed by the study's rows. A long stretch is thinned."""
    levels: Floats
    """Sites × individuals; NaN where missing."""
    genes: pd.DataFrame
    exons: pd.DataFrame


def locus_levels(
    wanted: str,
    placement: Placement,
    annotation: GeneModels | None,
    islands: "pd.Series[str] | None",
    levels_at: Callable[[Integers], Floats],
    p: Floats | None = None,
) -> LocusLevels:
    """Gather the levels, genes and islands at `wanted`: a gene's name, or an interval. Thinning keeps the best `p`."""
    chromosome, start, end = find_interval(wanted, annotation, placement.sites)
    inside = placement.between(chromosome, start, end)
    places = np.arange(inside.start, inside.stop)
    if p is None:
        places = places[evenly_spaced(len(places), MOST_SITES)]
    elif len(places) > MOST_SITES:
        places = np.sort(places[thinned(-np.nan_to_num(p[placement.rows_at(places)], nan=1), MOST_SITES)])
    rows = placement.rows_at(places)
    sites = pd.DataFrame({"pos": placement.sites.positions[places]}, rows)
    sites["island"] = "" if islands is None else islands[rows]
    return LocusLevels(chromosome, start, end, sites, levels_at(rows), *genes_in(annotation, chromosome, start, end))
