"""From loaded files and the user's design to a study."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from core.arrays import Floats, Integers, Mask
from core.errors import InputError
from core.outcomes.change import Change
from core.outcomes.outcome import Labels, Outcome
from core.outcomes.trait import as_number
from core.parallel import parallel_map
from core.phrases import quoted
from core.sheet import columns
from core.sheet.column_types import Column, ColumnType, as_table, numbers_in, type_columns
from core.sheet.extremes import UNITS_APART
from core.sheet.numbers import conversion
from core.study.cell_mix import CellMix
from core.study.checks import TOO_EMPTY, check_no_copies, check_scale, levels_in_common, too_empty
from core.study.covariates import ESTIMATED, READ_DEPTH, chosen_covariates, usual_covariates, with_roles
from core.study.design import Design, check_outcome, exclusion_names
from core.study.fingerprints import ONE_PERSON, agreement
from core.study.identity import check_independent
from core.study.likeness import join_replicates
from core.study.masks import caught_by
from core.study.questions import few_genotypes
from core.study.samples import number_people
from core.study.screening import Screening, screen, with_masks
from core.study.sex import reason_to_keep_xy
from core.study.site_annotation import NO_SITE_ANNOTATION, SiteAnnotation
from core.study.study import Cohort, LoadedCohort, Study


def assemble_study(loaded: Sequence[LoadedCohort], design: Design, known: SiteAnnotation = NO_SITE_ANNOTATION) -> Study:
    """Join loaded cohorts and a design into a study, running every check.

    The training cohort comes first. Raises InputError for anything that would make any analysis dishonest.
    """
    design = design if design.is_complete else design.unlabelled()
    training = loaded[0]
    in_use = training.sheet[~training.sheet.index.isin(design.excluded)]
    labels = check_outcome(in_use, design, training.sheet_file)
    of_use = [name for name, kind in design.types if kind != "free text"]  # a shared sheet has lost its free text
    for name in (design.subject, *(design.adjust or ()), *of_use, *design.keep_extremes):
        if name and not name.endswith(ESTIMATED):
            columns.require_column(training.sheet, name, training.sheet_file)
    first = screen(training, known)
    screened = [first, *(screen(each, known, first.cell_mix.tissue if first.cell_mix else "") for each in loaded[1:])]
    phenotype = columns.find_column(in_use, design.phenotype)
    keeps_xy = reason_to_keep_xy(in_use, phenotype, first.sexes["predicted_sex"][in_use.index])
    rules = tuple(rule for rule in design.masks if rule != "xy" or not keeps_xy)
    masked, counts = zip(*parallel_map(lambda each: with_masks(each, known, rules), loaded), strict=True)
    cohorts = tuple(
        _assemble(masked, number, design, labels, screened[number], counts[number], each, known)
        for number, each in enumerate(loaded)
    )
    notes = [note for test in cohorts[1:] for note in check_independent(cohorts[0], test)]
    if len({bool(each.scan) for each in loaded}) > 1:
        notes.append(
            "Some cohorts were normalised here from IDAT files, and others elsewhere. Their levels can differ by a few "
            "hundredths for that alone, which moves calls more than the AUC."
        )
    notes += [note for test in cohorts[1:] for note in _unit_notes(cohorts[0], test)]
    notes += _cell_line_notes(cohorts[0], first, design)
    has_xy = "xy" in design.masks and "xy" in caught_by(training.sites, known)
    return Study(cohorts, design, tuple(notes), keeps_xy if has_xy else "")


def _unit_notes(training: Cohort, test: Cohort) -> list[str]:
    """Say if a test cohort's numeric outcome was converted, or seems to be in another unit."""
    if not (training.phenotype and test.phenotype and test.columns[test.phenotype].type == "number"):
        return []
    ours, theirs = training.columns[training.phenotype], test.columns[test.phenotype]
    opening = f"In the cohort {quoted(test.name)}, column {quoted(theirs.name)}"
    if (factor := conversion(as_number(test.sheet[theirs.name]).unit, ours.unit)) != 1:
        return [f"{opening} was multiplied by {factor:.4g}, to give the unit of the first cohort."]
    low, high = sorted(each.values.median() for each in (ours, theirs))
    if high > UNITS_APART * low > 0:
        return [
            f"{opening} has a median of {theirs.values.median():.4g}, against {ours.values.median():.4g} in the first "
            "cohort. If their units differ, put each in its column's name, as in “time_days”."
        ]
    return []


def _cell_line_notes(training: Cohort, screened: Screening, design: Design) -> list[str]:
    """What follows from the user's answer."""
    if design.join_by_snps is False and len(screened.snps.columns):
        return [
            "As you said, samples with one genotype count as separate cultures. A finding holds for these cell lines, "
            "and not for people at large."
        ]
    if design.join_by_snps and (found := few_genotypes(training)):
        return [f"{found} For separate cultures of a cell line, say so on the Data page, or give --cell-line yes."]
    return []


def _assemble(
    everyone: Sequence[LoadedCohort],
    number: int,
    design: Design,
    labels: Labels,
    screened: Screening,
    n_masked: dict[str, int],
    unmasked: LoadedCohort,
    known: SiteAnnotation,
) -> Cohort:
    loaded = everyone[number]
    sheet = loaded.sheet
    phenotype = design.phenotype_column(number, sheet, loaded.sheet_file)
    cells = sheet[phenotype] if phenotype else pd.Series("", sheet.index)
    typed = typed_columns(loaded, design, everyone[0], phenotype)
    typed |= _estimated_fractions(typed, screened.cell_mix, sheet.index)
    if loaded.has_reads and not design.kind.weighs_reads:
        typed[READ_DEPTH] = Column(READ_DEPTH, "number", loaded.log_depths, role="depth", is_estimated=True)
    if number:
        labels = replace(labels, test_cases=design.test_cases, test_controls=design.test_controls)
    subjects = _subjects(loaded, design, everyone[0])
    outcome = _outcome(loaded, design, labels, typed, phenotype, subjects, is_test=number > 0)
    ours, levels = levels_in_common(everyone[0], loaded)
    is_blank = (cells.map(columns.label_key) == "").to_numpy() & ~outcome.is_known
    of_outcome = outcome.unusable() | ({} if design.kind is Change else {"no phenotype": is_blank})
    applies = (of_outcome if number == 0 else {}) | {
        # Sequencing always leaves many gaps, so there Quality flags the nearly empty samples for the user.
        TOO_EMPTY: too_empty(levels, ours) & (not loaded.has_reads),
        "excluded by you": exclusion_names([each.sheet for each in everyone], number).isin(design.excluded),
    }
    left_out = {sample: reason for reason, samples in applies.items() for sample in sheet.index[samples]}
    kept = ~sheet.index.isin(left_out)
    _check_some_left(kept, left_out, loaded)
    check_scale(loaded, list(sheet.index[kept]), everyone[0])
    if number == 0:
        check_no_copies(levels[:, kept], subjects[kept])
    snps = screened.snps.iloc[:, : 0 if design.join_by_snps is False else None]
    people = _people(levels[:, kept], subjects[kept], snps[kept])
    if labels.visit and not (subjects.any() or len(snps.columns)):
        people = np.arange(len(people))  # likeness alone would pair a few of them
    in_order = sheet.index[kept]
    for reason, samples in outcome.subset(kept).incomplete(people, list(in_order)).items():
        left_out |= dict.fromkeys(in_order[samples], reason)
    people = people[~in_order.isin(left_out)]
    kept = ~sheet.index.isin(left_out)
    if not kept.any() and labels.visit:
        raise InputError(
            f"Nobody has both the visit {quoted(labels.baseline)} and a later one "
            f"({'; '.join(sorted(set(left_out.values())))}).",
            "Choose the subject column, which says whose samples belong together (--subject on the command line).",
            file=loaded.sheet_file,
        )
    variables = as_table([each for each in typed.values() if each.is_variable], sheet.index)[kept]
    estimated = variables.drop(columns=sheet.columns, errors="ignore")
    in_use = sheet[kept].join(estimated.map(lambda share: "" if np.isnan(share) else f"{share:.4f}").astype(str))
    usual = usual_covariates(variables, typed, design, outcome.columns)
    covariates = chosen_covariates(in_use, usual, design, outcome.columns)
    return Cohort(
        loaded=loaded,
        sheet=in_use,
        columns=typed,
        column_roles={name: each.role for name, each in typed.items()},
        variables=variables.assign(**{name: typed[name].values for name in covariates}),
        covariates=tuple(covariates),
        sexes=screened.sexes[kept],
        snps=snps[kept],
        cell_mix=screened.cell_mix,
        has_cell_tables=screened.has_cell_tables,
        lacks_blood_fractions=screened.is_blood and all(each.role != "cell mix" for each in typed.values()),
        n_masked=n_masked,
        unmasked=unmasked,
        score_tables=known.scores,
        ages=numbers_in(variables, design.age),
        outcome_is_made=design.outcome_is_made and not number,
        outcome=outcome.subset(kept),
        people=people,
        subjects=subjects[kept],
        left_out=left_out,
    )


def _outcome(
    loaded: LoadedCohort,
    design: Design,
    labels: Labels,
    typed: Mapping[str, Column],
    phenotype: str | None,
    subjects: "pd.Series[str]",
    *,
    is_test: bool,
) -> Outcome:
    sheet = loaded.sheet
    visit = columns.find_column(sheet, labels.visit) if labels.visit else None
    if labels.visit and len(sheet.columns):
        columns.require_column(sheet, labels.visit, loaded.sheet_file)
    if is_test and phenotype:
        labels = design.kind.check_test(sheet, phenotype, labels, loaded.sheet_file)
    if not labels.visit or design.kind is Change:
        return design.kind.read(sheet, typed.get(phenotype or ""), labels)
    if is_test and visit:
        labels = Change.check_test(sheet, visit, labels, loaded.sheet_file)
    if phenotype:  # a person's group is often written only once
        written = sheet[phenotype].where(sheet[phenotype].map(columns.label_key) != "")
        of_person = written.groupby(subjects.mask(subjects == "")).transform("first")
        sheet = sheet.assign(**{phenotype: written.fillna(of_person).fillna("")})
    between = design.kind.read(sheet, typed.get(phenotype or ""), labels)
    return Change.read(sheet, typed.get(visit or ""), labels).by(between)


def _check_some_left(kept: Mask, left_out: Mapping[str, str], loaded: LoadedCohort) -> None:
    if not kept.any():
        raise InputError(
            f"No sample is left ({'; '.join(sorted(set(left_out.values())))}).",
            "Load data with values at the training cohort's sites, or bring samples back.",
            file=loaded.data_file,
        )


def _people(levels: Floats, subjects: "pd.Series[str]", snps: pd.DataFrame) -> Integers:
    """Each sample's person: by the sheet's subjects, by likeness where it names none, and by genotype."""
    people = join_replicates(levels, number_people(list(subjects)), (subjects != "").to_numpy())
    if not (one_genotype := agreement(snps, snps) > ONE_PERSON).any():
        return people
    linked = one_genotype | (people[:, None] == people)
    return np.asarray(connected_components(linked.astype(np.int8), directed=False)[1], np.intp)


def typed_columns(
    loaded: LoadedCohort, design: Design, training: LoadedCohort, phenotype: str | None
) -> dict[str, Column]:
    """A sheet's columns with their types and roles. A test sheet's has the type and unit that it has in training."""
    given: dict[str, ColumnType] = dict(design.types)
    units = {}
    if loaded is not training:
        of_training = type_columns(training.sheet, given, design.keep_extremes)
        given = {name: each.type for name, each in of_training.items() if each.is_variable and each.values.count()}
        units = {columns.find_column(loaded.sheet, name): each.unit for name, each in of_training.items()}
        if ours := columns.find_column(training.sheet, design.phenotype):
            units[phenotype] = as_number(training.sheet[ours]).unit
    if design.subject:
        given[design.subject] = "person"
    typed = type_columns(loaded.sheet, given, design.keep_extremes)
    wanted = design.kind.column_type
    if phenotype and design.is_complete and (typed[phenotype].type != wanted or wanted == "category"):
        typed |= type_columns(loaded.sheet[[phenotype]], {phenotype: wanted}, design.keep_extremes)
    typed |= {name: typed[name].in_unit(unit) for name, unit in units.items() if name}
    return with_roles(typed, loaded.sheet.index)


def _estimated_fractions(
    typed: Mapping[str, Column], cell_mix: CellMix | None, samples: "pd.Index[str]"
) -> dict[str, Column]:
    """As columns, they are adjusted for by default. The sheet's own fractions are preferred."""
    has_own = any(each.type == "number" and columns.is_cell_type(name) for name, each in typed.items())
    if has_own or not (cell_mix and cell_mix.fits):
        return {}
    fractions = cell_mix.fractions.loc[samples].round(4).add_suffix(ESTIMATED)
    return {
        name: Column(name, "number", fractions[name], role="cell mix", is_estimated=True) for name in fractions.columns
    }


def _subjects(loaded: LoadedCohort, design: Design, training: LoadedCohort) -> "pd.Series[str]":
    """A test sheet may name its subjects though the training sheet has no such column."""
    is_turned_off = not design.subject and columns.propose_subject(training.sheet)
    column = columns.find_column(loaded.sheet, design.subject) or columns.propose_subject(loaded.sheet)
    if is_turned_off or not column:
        return pd.Series("", loaded.sheet.index, dtype=str)
    return loaded.sheet[column].map(columns.label_key).replace("-", "")
