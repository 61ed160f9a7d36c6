"""Who the samples are, which sites were masked and what annotation was used, in plain words."""

import numpy as np
import pandas as pd

from core.arrays import Mask
from core.io.arrays.packages import ARRAYS, PACKAGES
from core.phrases import counted, joined, listed
from core.quality import sample_checks as checks
from core.quality.clocks import of_other_age
from core.report import conversion_notes
from core.sheet.columns import FEMALE, MALE
from core.study.cell_mix import LARGEST_ERROR
from core.study.masks import CONTROL_PROBE, OWN_LIST, SPIKE_IN
from core.study.sample_names import sample_labels, sample_names
from core.study.sex import stated_sexes
from core.study.study import Cohort, Study

MASKED = {
    CONTROL_PROBE: "as control probes",
    SPIKE_IN: "on spike-ins",
    "unreliable": "as unreliable",
    "xy": "on X and Y",
    "snp": "for genotyping",
    OWN_LIST: "by your list",
}


def cautions(cohort: Cohort) -> list[str]:
    """Warnings on samples with failed controls, poor detection or conversion, or an unexpected sex or genotype."""
    failed = checks.failed_controls(cohort)
    unconverted = failed.filter(like="Bisulfite").any(axis=1).to_numpy()
    others = failed[~unconverted]
    notes: dict[str, Mask] = {
        "Bisulfite conversion failed for {}. Their levels will be too high, so they are best left out.": unconverted,
        f"Control probes failed for {{}}: {listed(others.columns[others.any()], 3)}.": failed.any(axis=1).to_numpy()
        & ~unconverted,
        f"Under {checks.LEAST_DETECTED:.0%} of the probes are detected in {{}}.": checks.poorly_detected(cohort),
        "The sex of {} is not as stated: a swap, or cells that lost X or Y. No label was changed.": checks.of_other_sex(
            cohort
        ),
        "The clocks put {} far from the recorded age: a swap, a slip in the sheet, or a tumour.": of_other_age(cohort),
    }
    labels = pd.Index(sample_labels(cohort.sheet, cohort.samples))
    worded = (note.format(listed(labels[found], 8)) for note, found in notes.items() if found.any())
    return [*worded, *conversion_notes.cautions(cohort), *_identity_cautions(cohort)]


def _identity_cautions(cohort: Cohort) -> list[str]:
    unexpected, broken = checks.identity_conflicts(cohort)
    is_named = (cohort.subjects != "").to_numpy()

    def pairs(linked: Mask, sign: str) -> str:
        found = [(cohort.samples[one], cohort.samples[other]) for one, other in np.argwhere(np.triu(linked))]
        by_id = listed((f"{one} {sign} {other}" for one, other in found), 6)
        if not (names := sample_names(cohort.sheet)):
            return by_id
        by_name = listed((f"{names.get(one, one)} {sign} {names.get(other, other)}" for one, other in found), 6)
        return f"{by_id} (by name, {by_name})"

    notes = []
    if broken.any():
        notes.append(
            f"The sheet gives one subject two genotypes: {pairs(broken, '≠')}. A sample may have been swapped."
        )
    if (two_names := unexpected & is_named & is_named[:, None]).any():
        notes.append(
            f"Different subjects have one genotype: {pairs(two_names, '=')}. That is one person, a swap, or twins."
        )
    return (
        [*notes, "Such samples are held out together and count as one person. No label was changed."] if notes else []
    )


def findings(cohort: Cohort) -> list[str]:
    """What is known about the samples and is no cause for concern."""
    notes = conversion_notes.findings(cohort)
    if "detected" in (scan := checks.scan_checks(cohort)):
        notes.append(f"A typical sample has {scan['detected'].median():.1%} of its probes detected.")
        if scan.filter(like="Bisulfite").notna().any(axis=None) and not checks.failed_controls(cohort).any(axis=None):
            notes.append("All pass Illumina's control metrics, bisulfite conversion included.")
    if not np.isnan(cohort.agreement).all():
        n_people = counted(len(set(cohort.people)), "person", "people")
        notes.append(
            f"With their SNP probes compared, the {counted(len(cohort.people), 'sample')} are from {n_people}."
        )
    if (predicted := cohort.sexes["predicted_sex"]).any():
        names = {FEMALE: "female", MALE: "male", "": "unclear"}
        sizes = joined([f"{count} {sex}" for sex, count in predicted.replace(names).value_counts().items()])
        agrees = stated_sexes(cohort.sheet).any() and not checks.of_other_sex(cohort).any()
        notes.append(f"By their data, the samples' sexes are {sizes}{'; none contradicts the sheet' * bool(agrees)}.")
    return [*notes, *filter(None, [cell_mix_note(cohort)])]


def cell_mix_note(cohort: Cohort) -> str:
    """How the cell fractions were estimated, or why they were not. Empty with no table of cell types."""
    if not (mix := cohort.cell_mix):
        return (
            "Too few CpGs of any table of cell types were measured to estimate the cell mix."
            if cohort.has_cell_tables
            else ""
        )
    fit = f"{counted(mix.n_sites, 'CpG')}; error {mix.error:.2f}"
    if not mix.fits:
        return (
            f"No table of cell types fits this tissue: the nearest is {mix.tissue} ({fit}, where {LARGEST_ERROR} is "
            "the most for a fit). So cell mix is not estimated, and may still differ between the groups."
        )
    is_added = any(each.is_estimated and each.role == "cell mix" for each in cohort.columns.values())
    use = "They are covariates unless you untick them." if is_added else "The sheet's own fractions are the covariates."
    total = mix.fractions.sum(axis=1, min_count=1).median()
    return f"Cell fractions were estimated for {mix.tissue} ({fit}). They add up to {total:.2f}. {use}"


def masks_note(study: Study) -> str:
    """How many sites each mask left out, and why X and Y stay in if they do."""
    counts = {rule: count for rule, count in study.training.n_masked.items() if count}
    notes = (
        [f"Sites left out: {joined([f'{count:,} {MASKED[rule]}' for rule, count in counts.items()])}."]
        if counts
        else []
    )
    if study.keeps_xy:
        notes.append(f"X and Y stay in, since {study.keeps_xy}.")
    return " ".join(notes)


def annotation_note(names: tuple[str, ...] | None) -> str:
    """The downloads that were used, with their credits and genome build. Empty if there are none."""
    used = [f"{PACKAGES[name].title}, from {PACKAGES[name].credit}" for name in names or () if name in PACKAGES]
    builds = {f" Positions are in {ARRAYS[name].genome}." for name in names or () if name in ARRAYS}
    return f"We used annotation of {'; '.join(used)}.{''.join(builds)}" if used else ""
