"""Sites that are left out of every analysis, and why."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from core.arrays import Integers, Mask
from core.study.non_genomic import are_control_probes, are_spike_ins, spike_ins_among
from core.study.placement import place_sites
from core.study.site_annotation import SiteAnnotation
from core.study.sites import Sites, chromosome_key

Rule: TypeAlias = Literal["unreliable", "xy", "snp"]
RULES: dict[Rule, str] = {"unreliable": "Unreliable probes", "xy": "X and Y", "snp": "Probes that genotype"}
OWN_LIST = "list"
CONTROL_PROBE = "control probe"
SPIKE_IN = "spike-in"
NON_GENOMIC = {CONTROL_PROBE: "Control probes", SPIKE_IN: "Spike-ins"}
"""These are left out whatever the user chooses."""
WHOLE_CHROMOSOME = 2**32


def whole_chromosomes(names: Iterable[str]) -> pd.DataFrame:
    """A table of stretches that cover these chromosomes from end to end."""
    return pd.DataFrame({"chrom": sorted(names), "start": 0, "end": WHOLE_CHROMOSOME})


SEX_CHROMOSOMES = whole_chromosomes("XY")


@dataclass(frozen=True, eq=False)
class Stretches:
    """Intervals of the genome, against which positions can be looked up."""

    table: pd.DataFrame
    """chrom, start and end, both included."""

    @cached_property
    def _by_chromosome(self) -> dict[str, tuple[Integers, Integers]]:
        ordered = self.table.sort_values("start")
        return {
            str(key): (own["start"].to_numpy(np.int64), own["end"].cummax().to_numpy(np.int64))
            for key, own in ordered.groupby(ordered["chrom"].map(chromosome_key))
        }

    def cover(self, chromosome: str, positions: Integers) -> Mask:
        """Marks the positions that lie in a stretch, or one base before it.

        A variant at a CpG's G spoils it as much as one at its C.
        """
        if not (own := self._by_chromosome.get(chromosome_key(chromosome))):
            return np.zeros(len(positions), bool)
        starts, reached = own
        last = np.searchsorted(starts, positions.astype(np.int64) + 1, "right") - 1
        return np.asarray((last >= 0) & (reached[last] >= positions))


def listed_stretches(known: SiteAnnotation) -> pd.DataFrame:
    """The chrom, start and end of the intervals in the user's own mask list."""
    table = SEX_CHROMOSOMES[:0] if known.mask_list is None else known.mask_list
    return table.loc[table["chrom"] != "", ["chrom", "start", "end"]]


def non_genomic(sites: Sites) -> dict[str, Mask]:
    """A mask of the control probes and one of the spike-ins, by their keys in NON_GENOMIC."""
    if sites.probes is not None:
        return {CONTROL_PROBE: are_control_probes(sites.probes), SPIKE_IN: are_spike_ins(sites.probes)}
    spike_ins = spike_ins_among(sites.chromosomes)
    return {SPIKE_IN: np.repeat([name in spike_ins for name in sites.chromosomes], np.diff(sites.bounds))}


@lru_cache(maxsize=8)
def caught_by(sites: Sites, known: SiteAnnotation) -> dict[str, Mask]:
    """A mask of the sites that each rule catches, for the rules that catch any."""
    placement = place_sites(sites, known.probes)

    def within(table: pd.DataFrame) -> Mask:
        found = np.zeros(len(sites), bool)
        stretches = Stretches(table)
        for name, rows in placement.sites.by_chromosome() if placement else ():
            assert placement
            covered = np.flatnonzero(stretches.cover(name, placement.sites.positions[rows]))
            found[placement.rows_at(rows.start + covered)] = True
        return found

    def among(ids: "pd.Series[str]") -> Mask:
        rows = sites.rows_of_column(ids)
        return np.bincount(rows[rows >= 0], minlength=len(sites)) > 0

    caught = non_genomic(sites)
    if known.probes is not None and "unreliable" in known.probes:
        caught["unreliable"] = among(known.probes["cpg"][known.probes["unreliable"].eq(True)])
    # Yeast numbers its chromosomes in Roman numerals.
    if placement and "ix" not in map(chromosome_key, placement.sites.chromosomes):
        caught["xy"] = within(SEX_CHROMOSOMES)
    if known.probes is not None and "chrom" in known.probes:  # some may have no position
        unplaced = known.probes[known.probes["pos"].isna()]
        caught["xy"] = caught.get("xy", False) | among(
            unplaced["cpg"][unplaced["chrom"].map(chromosome_key).isin(["x", "y"])]
        )
    if sites.probes is not None:
        starts = sites.probes.astype("U3")
        caught["snp"] = (starts == "nv-") | ((starts >= "rs0") & (starts <= "rs9"))
    if known.mask_list is not None:
        caught[OWN_LIST] = within(listed_stretches(known)) | among(known.mask_list["cpg"][known.mask_list["cpg"] != ""])
    return {rule: found for rule, found in caught.items() if found.any()}
