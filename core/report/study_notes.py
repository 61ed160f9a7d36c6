"""The samples and their quality, in plain words. The pages, the report and the command say the same."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from core.adjustment.terms import GIVEN_BY_OTHERS, GIVEN_BY_PAIRS
from core.io.counts.reader import describe_layouts
from core.io.folders import passed_over_notes
from core.io.kinds import unread_notes
from core.metrics.performance import FEWEST_PER_GROUP
from core.metrics.roc import Roc
from core.outcomes.two_groups import Groups
from core.phrases import counted, how_many, listed, quoted
from core.pipelines.snapshot import METHODS, Snapshot
from core.quality.depth import UNEQUAL, Depth
from core.quality.examination import Examination
from core.report import check_notes
from core.study.matrix import Matrix
from core.study.sample_names import sample_labels
from core.study.samples import number_people
from core.study.study import Cohort, LoadedCohort
from core.validation.predictions import Predictions

UNREAD = "its files could not be read"


def auc_with_interval(roc: Roc) -> str:
    """The AUC as in “0.85 (95% interval 0.74 to 0.93)”."""
    return f"{roc.auc:.2f} (95% interval {roc.low:.2f} to {roc.high:.2f})"


def cohort_line(loaded: LoadedCohort, cohort: Cohort | None) -> str:
    """One line with a cohort's name, size and groups. `cohort` is None while the study is unfinished."""
    n_samples = len(cohort.people if cohort else loaded.sheet)
    sites = " of read counts" if loaded.has_reads else f" × {counted(len(loaded.sites), 'CpG')}"
    size = counted(n_samples, "sample")
    line = f"{size}{sites}" if loaded.name == size else f"{loaded.name}: {size}{sites}"
    return f"{line}; {cohort.outcome.describe()}" if cohort else line


def sample_notes(loaded: LoadedCohort, cohort: Cohort | None) -> list[str]:
    """Every sample that is in a file but not in the analysis, with the reason; and other surprises."""
    left_out = {sample: why for sample, why in left_out_of(loaded, cohort).items() if why != UNREAD}
    notes = left_out_notes(dict(zip(sample_labels(loaded.sheet, left_out), left_out.values(), strict=True)))
    notes += unread_notes(loaded.data)
    notes += passed_over_notes(loaded.passed_over)
    if cohort is None:
        return notes
    joined_up = pd.Series(number_people(list(cohort.subjects))).groupby(cohort.people).transform("nunique") > 1
    joined_up &= np.asarray(np.isnan(cohort.agreement).all(axis=1))  # Quality reports those that SNP probes join
    if joined_up.any():
        replicates = sample_labels(cohort.sheet, cohort.sheet.index[joined_up])
        notes.append(
            f"{listed(replicates, 12)} look like replicates: each is far closer to another sample "
            "than people are to each other. Such samples are held out together, and count as one person."
        )
    return notes + unknown_label_notes(cohort)


def unknown_label_notes(cohort: Cohort) -> list[str]:
    """A note on any test labels that are neither case nor control."""
    if not cohort.unknown_labels:
        return []
    return [
        f"Samples labelled {listed(cohort.unknown_labels)} are scored but not evaluated, since that is neither the "
        "case nor the control."
    ]


def left_out_of(loaded: LoadedCohort, cohort: Cohort | None) -> dict[str, str]:
    """The reason for each sample that is in the data or the sheet, but not in the analysis."""
    data = "files" if loaded.has_reads else "matrix"
    return (
        dict.fromkeys(sorted(set(loaded.all_samples) - set(loaded.sheet.index)), f"in the {data} but not the sheet")
        | dict.fromkeys(loaded.only_in_sheet, f"in the sheet but not the {data}")
        | dict.fromkeys(loaded.scan.unread if loaded.scan else (), UNREAD)
        | (cohort.left_out if cohort else {})
    )


def left_out_notes(reason_of: Mapping[str, str]) -> list[str]:
    """A sentence for each reason, which lists the samples left out for it."""
    by_reason: dict[str, list[str]] = {}
    for sample, reason in reason_of.items():
        by_reason.setdefault(reason, []).append(sample)
    return [
        f"{counted(len(samples), 'sample')} left out, {reason}: {listed(samples, 20)}."
        for reason, samples in by_reason.items()
    ]


def file_notes(loaded: LoadedCohort) -> list[str]:
    """How the files were understood."""
    return list(loaded.data.notes) if isinstance(loaded.data, Matrix) else describe_layouts(loaded.data)


def quality_note(examined: Examination) -> str:
    """A cohort's possible outliers or, for reads, its typical depth and whether the groups differ in it."""
    quality = examined.quality
    if not (depth := quality.depth):
        return f"{_outlier_note(examined)} This rests on {counted(quality.n_sites_looked_at, 'CpG')}."
    sites, reads = depth.samples.median()
    note = f"A typical sample has {sites:,.0f} usable sites at a median depth of {reads:.0f} reads."
    if not quality.has_unequal_depth:
        if not (groups := examined.cohort.groups).case:
            return note
        ratio = examined.cohort.outcome.depth_ratio(depth.samples["usable_sites"].to_numpy())
        but = "" if 1 / UNEQUAL <= ratio <= UNEQUAL else f", but {quoted(groups.case)} has {ratio:.2f} times the sites"
        return f"{note} The groups are about equally deep{but}."
    return (
        f"{note} {depth_ratio_note(depth, examined.cohort.groups)} Deeper samples show more changes, so the groups' "
        "counts of them are not comparable. The verdict and the tests of sites adjust for this."
    )


def depth_ratio_note(depth: Depth, groups: Groups) -> str:
    """A sentence on how deep the cases are beside the controls."""
    return f"Samples of {quoted(groups.case)} have {depth.ratio:.2f} times the depth of {quoted(groups.control)}."


def quality_cautions(examined: Examination) -> list[str]:
    """A cohort's warnings: failed checks, columns that go with the phenotype, and nearly empty samples."""
    quality = examined.quality
    cautions = check_notes.cautions(examined.cohort)
    cautions += [
        f"{quoted(each.column)} is confounded with the phenotype: of its {each.n_levels} values, "
        f"{counted(each.n_one_group, 'has', 'have')} samples of one group only."
        for each in quality.imbalances
        if each.is_batch and each.n_one_group
    ]
    by_remark: dict[str, dict[str, float]] = {}
    for each in quality.imbalances:
        by_remark.setdefault(_how_allowed_for(examined, each.column), {})[each.column] = each.p
    for remark, found in by_remark.items():
        strength = f"{'each p ≤' if len(found) > 1 else 'p ='} {max(found.values()):.1g}"
        cautions.append(f"The phenotype goes with {listed(found, len(found))} ({strength}). {remark}")
    if quality.depth and quality.flagged.any():
        usable = quality.depth.samples["usable_sites"]
        empty = usable[quality.flagged]
        cautions.append(
            f"Nearly empty: {listed(empty.index)}, with at most {counted(int(empty.max()), 'usable site')} where a "
            f"typical sample has {usable.median():,.0f}. Such a sample adds noise, and is best left out."
        )
    return cautions


def _how_allowed_for(examined: Examination, column: str) -> str:
    terms = examined.terms
    if column not in examined.cohort.covariates:
        return (
            "That is not adjusted for: tick it on the Data page, or give --adjust, unless it follows from the "
            "phenotype."
        )
    if column in terms.names or terms.dropped.get(column) in (GIVEN_BY_PAIRS, GIVEN_BY_OTHERS):
        return "The tests and the verdict adjust for that."
    return f"That could not be adjusted for, since {terms.dropped.get(column, 'the two go exactly together')}."


def _outlier_note(examined: Examination) -> str:
    concerns = examined.quality.samples["concern"]
    concerns = concerns.set_axis(sample_labels(examined.cohort.sheet, concerns.index))
    notes = [
        f"{counted(len(samples), 'possible outlier')} ({concern}): {listed(samples.index, 8)}."
        for concern, samples in concerns[concerns != ""].groupby(concerns)
    ]
    if not notes:
        return f"No sample's overall methylation stands out among these {len(concerns):,}."
    return " ".join([*notes, "Outliers stay in unless you exclude them; a sample can be unusual and still sound."])


def suggestion(snapshot: Snapshot) -> str:
    """Why another method than the usual one comes next."""
    can, cannot = (METHODS[kind].title for kind in (snapshot.suggested, snapshot.usual))
    return f"{can} can take this study, and {cannot} cannot. {snapshot.why_not(snapshot.usual)}"


def measured_note(cohort: Cohort, outcome: Predictions, opening: str) -> str:
    """A cohort's AUC, with the column that it was judged on."""
    assert outcome.performance
    people = counted(outcome.performance.n_people, "person", "people")
    judged = outcome.scores["group"].isin(("case", "control")) & outcome.scores["score"].notna()
    if judged.sum() > outcome.performance.n_people:
        people = f"{judged.sum():,} samples from {people}"
    return (
        f"{opening} {quoted(cohort.name)} ({people}), the AUC for {quoted(cohort.groups.case)} against "
        f"{quoted(cohort.groups.control)} in column {quoted(cohort.phenotype)} is "
        f"{auc_with_interval(outcome.performance.roc)}."
    )


def unmeasured_note(outcome: Predictions) -> str:
    """How many samples were scored, and why their accuracy cannot be measured."""
    return (
        f"{counted(int(outcome.scores['score'].count()), 'sample')} scored. Accuracy cannot be measured "
        "here without at "
        f"least {FEWEST_PER_GROUP} labelled and scored people in each group; the held-out training "
        "samples are the only "
        "guide to how far these scores can be trusted."
    )


def enrichment_note(table: pd.DataFrame, gene_sets: Mapping[str, Sequence[str]]) -> str:
    """How many names matched, and what could not be tested."""
    matched = how_many(table["measured"].sum(), "name", "matches", "match")
    notes = [f"{matched} a measured gene, of {table['listed'].sum():,} in the gene sets."]
    for reason, names in table[table["not_tested"] != ""].groupby("not_tested")["set"]:
        notes.append(f"{listed(names, 3)} could not be tested: {reason}.")
    unmatched = [gene for name in table["set"][table["measured"] == 0] for gene in gene_sets[name][:2]]
    if unmatched:
        notes.append(f"Names such as {listed(unmatched[:2])} must be spelt as in the annotation.")
        notes.append("Entrez and Ensembl ids are not translated.")
    return " ".join(notes)
