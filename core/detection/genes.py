"""Genes: which sites they hold, and whether cases have more DMPs in them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special, stats

from core.arrays import Floats, Integers, Mask
from core.detection.potential import Potential
from core.differences.site_tests import Individuals
from core.errors import InputError
from core.phrases import listed
from core.study.measurements import Reads
from core.study.roles import Roles
from core.study.sites import Sites, chromosome_key

FEWEST_DMPS = 5
PRIOR_DF = 10
BACKGROUND_SHARE = 0.8
"""Of covered sites, from the quietest genes up."""


@dataclass(frozen=True)
class GeneRows:
    """Each gene holds the study's sites from `first` up to `stop`. Strand is ignored."""

    names: tuple[str, ...]
    first: Integers
    stop: Integers
    share_on_known_chromosomes: float
    share_in_genes: float

    def names_at(self, rows: Integers) -> "pd.Categorical[str]":
        """The genes, separated by semicolons, that hold each of these rows."""
        edges, names = self._stretches
        return names[np.searchsorted(edges, rows, side="right") - 1]

    @cached_property
    def _stretches(self) -> tuple[Integers, "pd.Categorical[str]"]:
        """Where each run of rows with the same genes starts, and those genes."""
        edges = np.unique(np.concatenate([[0], self.first, self.stop]))
        found: list[list[str]] = [[] for _ in edges]
        for name, start, stop in zip(self.names, *np.searchsorted(edges, [self.first, self.stop]), strict=True):
            for genes in found[start:stop]:
                genes.append(name)
        return edges, pd.Categorical([";".join(dict.fromkeys(genes)) for genes in found])

    def count(self, rows: Integers) -> Integers:
        """How many of these ascending rows each gene holds."""
        return np.asarray(np.searchsorted(rows, self.stop) - np.searchsorted(rows, self.first))


def locate_genes(genes: pd.DataFrame, sites: Sites, file: str) -> GeneRows:
    first, stop, n_known = np.zeros(len(genes), np.int64), np.zeros(len(genes), np.int64), 0
    members = genes.groupby(genes["chrom"].map(chromosome_key)).indices
    for name, rows in sites.by_chromosome():
        if (own := members.get(chromosome_key(name))) is not None:
            positions, n_known = sites.positions[rows], n_known + rows.stop - rows.start
            first[own] = rows.start + np.searchsorted(positions, genes["start"].to_numpy(np.uint32)[own])
            stop[own] = rows.start + np.searchsorted(positions, genes["end"].to_numpy(np.uint32)[own], side="right")
    if not n_known:
        raise InputError(
            f"Its chromosome names, {listed(genes['chrom'].unique(), 3)}, match none of the data's, "
            f"{listed(sites.chromosomes, 3)}.",
            "Load the annotation of the genome that the reads were aligned to.",
            file=file,
        )
    order = np.argsort(first)
    reached = np.maximum.accumulate(stop[order])
    n_inside = np.sum(reached - np.maximum(first[order], np.append(0, reached[:-1])).clip(max=reached))
    return GeneRows(tuple(genes["name"]), first, stop, n_known / len(sites), float(n_inside / len(sites)))


def gene_table(reads: Reads, roles: Roles, potential: Potential, cutoff: float, genes: GeneRows) -> pd.DataFrame:
    """The tested genes, under their rows in the annotation."""
    samples = np.flatnonzero(roles.is_labelled)
    people = Individuals.of(roles.people[samples], potential.is_case, ~potential.is_case)
    dmps = people.membership @ np.array([genes.count(np.sort(tail.sites)) for tail in potential.dmps(cutoff)])
    usable = (np.flatnonzero(reads.at(np.array([sample]), slice(None))[1][0]) for sample in samples)
    covered = people.membership @ np.array([genes.count(rows) for rows in usable])
    return compare_counts(dmps, covered, people.is_case).assign(
        gene=lambda table: [genes.names[row] for row in table.index]
    )


def compare_counts(dmps: Floats, covered: Floats, is_case: Mask) -> pd.DataFrame:
    """A quasi-Poisson test of each gene (column) for more DMPs in cases, with q-values over all tested genes.

    The offset is the covered sites times the person's background rate. Which genes are tested, and which make
    up the background, is decided without labels.
    """
    by_group = [(covered[group] > 0).sum(axis=0) for group in (is_case, ~is_case)]
    tested = np.flatnonzero((dmps.sum(axis=0) >= FEWEST_DMPS) & (np.minimum(*by_group) >= 2))
    rates = dmps.sum(axis=0) / np.maximum(covered.sum(axis=0), 1)
    usual_rate = np.quantile(rates, BACKGROUND_SHARE, weights=covered.sum(axis=0) + 1e-9, method="inverted_cdf")
    quiet = rates <= usual_rate
    background = (dmps[:, quiet].sum(axis=1) + 1) / (covered[:, quiet].sum(axis=1) + 1)
    y, exposure = dmps[:, tested], covered[:, tested] * background[:, None]
    totals, exposures = (
        np.array([values[is_case].sum(axis=0), values[~is_case].sum(axis=0)]) for values in (y, exposure)
    )
    deviance = 2 * special.rel_entr(totals, exposures * totals.sum(axis=0) / exposures.sum(axis=0)).sum(axis=0)
    fitted = exposure * (totals / exposures)[(~is_case).astype(int)]
    pearson = ((y - fitted) ** 2 / np.maximum(fitted, 1e-12)).sum(axis=0)
    df = (fitted > 0).sum(axis=0) - (totals > 0).sum(axis=0)
    usual = pearson.sum() / max(df.sum(), 1)
    dispersion = np.maximum((PRIOR_DF * usual + pearson) / (PRIOR_DF + df), 1)
    excess = np.sign(totals[0] / exposures[0] - totals[1] / exposures[1])
    p = stats.t.sf(excess * np.sqrt(np.maximum(deviance, 0) / dispersion), PRIOR_DF + df)
    per_site = (totals + 0.5) / np.array([covered[group][:, tested].sum(axis=0) for group in (is_case, ~is_case)])
    table = {
        "case_dmps": totals[0].astype(int),
        "control_dmps": totals[1].astype(int),
        "log2_ratio": np.log2(per_site[0] / per_site[1]),
        "p": p,
        "q": stats.false_discovery_control(p) if len(p) else p,
    }
    return pd.DataFrame(table, tested)
