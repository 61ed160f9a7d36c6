"""Sites that are not in the sample's genome: an array's control probes, and DNA that was spiked into a library."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from core.arrays import Mask, Strings
from core.study.sites import chromosome_key

LAMBDA = "lambda"
PUC19 = "pUC19"
SPIKE_INS = {
    LAMBDA: r"lambda|lamda|λ|j02459|nc_001416|^l$",
    PUC19: r"puc[-_ ]?1[89]|l09137|m77789|^puc$",
    "phiX": r"phi[-_ ]?x|nc_001422|j02482",
    "T4": r"phage[-_ ]?t4|t4[-_ ]?phage|nc_000866|af158101|^t4$",
    "Xp12": r"xp[-_ ]?12$|phage[-_ ]?xp12|mt664984",
    "other": r"spike|^dna[-_ ]cs$|pbr322|m13mp1[89]",
}
"""What a contig's name holds, once it is in lower case and without its “chr”."""
MAY_BE_SPIKE_IN = "|".join(["^(?:chr)?[kl][:._-]|t4|xp.?12|puc|dna.cs", *SPIKE_INS.values()])
"""A quick sieve for millions of ids."""
CONTIG_AND_POSITION = re.compile(r"(.{2,}?[^._-])(?<!nc)(?:[._-]\d+)+(?:[._][-+FR])?", re.IGNORECASE)
"""With no colon. The digits after NC are those of an accession."""
CONTROL_PROBE_ID = (
    r"(?:ctl|ctrl|control|neg|negative|norm|bs.?conversion|bisul(?:f|ph)ite.?conversion|staining|extension|"
    r"hyb(?:ridi[sz]ation)?|target.?removal|specificity|non.?polymorphic|np|gt.?mismatch|restor(?:e|ation)|dnp|biotin)"
    r"(?:[\W_\d].*)?"
)
"""sesame's prefix and its like, and the names in Illumina's manifests."""
BEAD_ADDRESS = r"\d{7,8}"


def spike_ins_among(chromosomes: Collection[str]) -> dict[str, str]:
    """The contigs that are spike-ins, each with its kind."""
    keys = {name: chromosome_key(name).lstrip("_") for name in chromosomes}
    # Some genomes letter their chromosomes, and there L follows K.
    is_lettered = "k" in keys.values()
    return {
        name: kind
        for name, key in keys.items()
        for kind, pattern in reversed(SPIKE_INS.items())
        if re.search(pattern, key) and not (key == "l" and is_lettered)
    }


def spike_in_rows(ids: Strings) -> "pd.Series[str]":
    """Which spike-in each id such as lambda:1280 lies on, indexed by its row. Other ids are not listed."""
    others = _besides_cg_probes(ids)
    contigs = others[others.str.contains(MAY_BE_SPIKE_IN, case=False)].map(_contig_of)
    return contigs.map(spike_ins_among(contigs.unique())).dropna().astype(str)


def _besides_cg_probes(ids: Strings) -> "pd.Series[str]":
    """By row, the ids that do not start as cg00000029 does. Of a whole array, few are left to search."""
    starts = ids.astype("U3")
    rows = np.flatnonzero((starts < "cg0") | (starts > "cg9"))
    return pd.Series(ids[rows], rows, dtype=str)


def _contig_of(site: str) -> str:
    """Empty for an id as short as T4_12, which may as well be the twelfth CpG of an amplicon."""
    if ":" in site:
        return site.partition(":")[0]
    found = CONTIG_AND_POSITION.fullmatch(site)
    return found[1] if found else ""


def are_spike_ins(ids: Strings) -> Mask:
    """Marks the ids that lie on a spike-in."""
    return np.bincount(spike_in_rows(ids).index.to_numpy(np.intp), minlength=len(ids)) > 0


def are_control_probes(ids: Strings) -> Mask:
    """Marks the ids of an array's control probes. Among cg probes, a bare number is the address of a control bead."""
    if (ids.astype("U2") == "cg").any():
        pattern = f"{CONTROL_PROBE_ID}|{BEAD_ADDRESS}"
    else:  # in a panel of genes or amplicons, NP or NORM may be a name like any other
        pattern = r"(?:ctl|ctrl|control)[\W_].*"
    others = _besides_cg_probes(ids)
    return np.bincount(others.index[others.str.fullmatch(pattern, case=False)], minlength=len(ids)) > 0
