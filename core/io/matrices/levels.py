"""From a matrix's values as they were written to checked methylation levels."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from core.arrays import evenly_spaced
from core.errors import InputError
from core.io.probes import COPY_SUFFIX, DESIGN_SUFFIX, PROBE, SITE_ID, WHOLE_PROBE, mostly_site_ids
from core.phrases import counted, joined, listed, quoted
from core.preprocessing.scale import CPGS_LOOKED_AT, convert_in_place, find_missing_code, guess_scale, scale_of_each
from core.progress import checkpoint
from core.sheet.columns import PHENOTYPE_WORDS
from core.study.matrix import Matrix, MatrixOptions, Scale
from core.study.sites import is_among

NOT_CPGS = frozenset(["total", "sum", "mean", "average", "median", "age", "sex", "batch", *PHENOTYPE_WORDS])
SCALE_NOTES: dict[Scale, str] = {
    "betas": "The values are betas, from 0 to 1.",
    "percents": "The values are percents, and were turned into betas.",
    "M-values": "The values are M-values, and were turned into betas.",
    "transformed": "The values are already transformed, and are used as they are.",
}
EXPRESSION_ID = re.compile(r"ILMN_\d+|\w+_at|ENS[A-Z]*[GT]\d+(\.\d+)?|A_\d\d_P\d+|[NX][MR]_\d+(\.\d+)?|(hsa|mmu)-.*")
MOST_REPLICATE_SHARE = 0.25
"""EPICv2 repeats one probe in 150. Many more repeats mean tables that were stacked."""
CHOOSE_SCALE = "If they are methylation levels all the same, choose their scale by hand."


def as_levels(matrix: Matrix, options: MatrixOptions, file: str) -> Matrix:
    """Values as they were written, checked and turned into betas in place."""
    checkpoint()
    matrix = _without_other_rows(matrix)
    if options.scale != "transformed":
        check_no_missing_code(matrix, file)
    if not options.scale:
        _check_one_scale(matrix, file)
        _check_is_methylation(matrix, file)
    matrix = without_repeats(_as_betas(matrix, options.scale), file)
    return with_replicates_merged(matrix, file) if options.merge_replicates else matrix


def _without_other_rows(matrix: Matrix) -> Matrix:
    """A row of totals, or of the phenotype itself, must not become a predictor."""
    ids = pd.Series(matrix.cpgs, dtype=str)
    is_probe = ids.str.fullmatch(SITE_ID.pattern, case=False)
    other = (~ids.str.contains(r"\d") if is_probe.mean() > 0.9 else ids.str.lower().isin(NOT_CPGS)).to_numpy()
    if not other.any():
        return matrix
    note = f"{counted(int(other.sum()), 'row')} dropped as not a CpG: {listed(ids[other])}."
    return replace(matrix, cpgs=matrix.cpgs[~other], values=matrix.values[~other], notes=(*matrix.notes, note))


def check_no_missing_code(matrix: Matrix, file: str) -> None:
    """Raise InputError if a value far from all others looks like a code for a missing one."""
    if (code := find_missing_code(matrix.values)) is None:
        return
    row, column = np.unravel_index(np.argmax(matrix.values == code), matrix.values.shape)
    raise InputError(
        f"{quoted(matrix.samples[column])} has {code:g} in row {quoted(matrix.cpgs[row])}. That lies far from all "
        "other values, and looks like a code for a missing one.",
        f"Write NA in place of every {code:g}.",
        file=file,
    )


def _as_betas(matrix: Matrix, chosen: Scale | None) -> Matrix:
    scale = chosen or guess_scale(matrix.values)
    convert_in_place(matrix.values, scale)
    return replace(matrix, are_betas=scale != "transformed", notes=(*matrix.notes, SCALE_NOTES[scale]))


def _without_copy_suffixes(matrix: Matrix, file: str) -> Matrix:
    """Ids that a program made unique, as in cg00000029.1, are repeated ids."""
    ids = pd.Series(matrix.cpgs, dtype=str)
    copies = ids[ids.str.fullmatch(rf"{WHOLE_PROBE}{COPY_SUFFIX}|\w+:\d+\.\d+")]
    firsts = copies.str.replace(COPY_SUFFIX + "$", "", regex=True)
    # cg00000029_1, _2 and so on may instead number the CpGs of an amplicon around that probe.
    is_sure = copies.str.fullmatch(rf"{WHOLE_PROBE}\.+\d+")
    is_likely = is_among(firsts, ids) & (len(copies) <= MOST_REPLICATE_SHARE * len(ids))
    if (firsts := firsts[is_sure | is_likely]).empty:
        return matrix
    note = f"{counted(len(firsts), 'id')} made unique, as in {quoted(ids[firsts.index[0]])}, lost the added number."
    ids[firsts.index] = firsts
    return without_repeats(replace(matrix, cpgs=ids.to_numpy(str), notes=(*matrix.notes, note)), file)


def with_replicates_merged(matrix: Matrix, file: str = "") -> Matrix:
    """The matrix with suffixes dropped from its ids, and replicate probes averaged.

    Without their design suffixes, EPICv2 probes meet those of older arrays.
    """
    matrix = _without_copy_suffixes(matrix, file)
    ids = pd.Series(matrix.cpgs, dtype=str)
    if not (suffixed := ids.str.fullmatch(PROBE + DESIGN_SUFFIX)).any():
        return matrix
    bare = ids.mask(suffixed, ids.str.replace(re.compile(DESIGN_SUFFIX + "$"), "", regex=True))
    return _averaged(replace(matrix, notes=(*matrix.notes, "Design suffixes were dropped from the probe ids.")), bare)


def without_repeats(matrix: Matrix, file: str) -> Matrix:
    """The matrix with repeated probes averaged.

    Some tools drop EPICv2's suffixes and keep every replicate. Other repeats are refused.
    """
    ids = pd.Series(matrix.cpgs, dtype=str)
    twice = ids[ids.duplicated()]
    if twice.empty:
        return matrix
    if len(twice) > MOST_REPLICATE_SHARE * len(ids) or not twice.str.fullmatch(f"{PROBE}(?:{DESIGN_SUFFIX})?").all():
        raise InputError(f"CpG ids are repeated: {listed(twice.unique())}.", "Keep one row for each.", file=file)
    return _averaged(matrix, ids)


def _averaged(matrix: Matrix, ids: "pd.Series[str]") -> Matrix:
    is_first = ~ids.duplicated().to_numpy()
    has_replicates = ids.duplicated(keep=False).to_numpy()
    values = matrix.values[is_first]
    means = pd.DataFrame(matrix.values[has_replicates]).groupby(ids[has_replicates].to_numpy(), sort=False).mean()
    values[has_replicates[is_first]] = means.to_numpy()
    notes = [f"Replicates were averaged for {counted(len(means), 'CpG')}."] if len(means) else []
    return replace(matrix, cpgs=ids[is_first].to_numpy(str), values=values, notes=(*matrix.notes, *notes))


def _check_one_scale(matrix: Matrix, file: str) -> None:
    """A few strays among betas are left to the study's checks, since the sheet may leave those columns out."""
    scales = pd.Series(scale_of_each(matrix.values), matrix.samples).loc[lambda each: each != ""]
    if scales.nunique() > 1 and guess_scale(matrix.values) != "betas":
        found = [f"{listed(samples.index, 3)} look like {scale}" for scale, samples in scales.groupby(scales)]
        raise InputError(
            f"Its columns are on different scales: {joined(found)}.",
            "Put every sample on one scale, and remove the columns that are not samples.",
            file=file,
        )


def _check_is_methylation(matrix: Matrix, file: str) -> None:
    if (scale := guess_scale(matrix.values)) == "betas":
        return
    some = evenly_spaced(len(matrix.cpgs), CPGS_LOOKED_AT)
    ids = list(matrix.cpgs[some])
    lowest, low, high = np.nanquantile(matrix.values[some], [0, 0.05, 0.99])
    if sum(bool(EXPRESSION_ID.fullmatch(each)) for each in ids) > len(ids) / 2:
        cause = f"This is gene expression, not methylation: its ids are like {quoted(ids[0])}."
    elif lowest < 0 or high < np.pi or (scale == "percents" and 25 < high <= 100.5):  # π is the arcsine's range
        return
    elif not mostly_site_ids(ids):
        cause = f"Its values, from {low:.3g} to {high:.3g} for ids like {quoted(ids[0])}, look like gene expression."
    elif scale == "percents" and low < 3:
        return
    else:
        cause = f"Its values run from {low:.3g} to {high:.3g}, as signals or read counts do, and are not levels."
    raise InputError(cause, f"Load betas, percents or M-values. {CHOOSE_SCALE}", file=file)
