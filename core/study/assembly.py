"""From loaded files and the user's choice of columns to a study."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Integers, Mask, Strings, evenly_spaced
from core.errors import InputError
from core.io.matching import LoadedCohort
from core.phrases import listed, quoted
from core.progress import checkpoint
from core.study import columns
from core.study.checks import check_group_sizes, check_no_sample_twice, check_scales
from core.study.contrast import Cohort, Study
from core.study.likeness import join_replicates
from core.study.samples import Groups, number_people
from core.study.window import Window, of_samples

FEWEST_SHARED_CPGS = 10
MOST_MISSING_IN_SAMPLE = 0.5
CPGS_FOR_MISSINGNESS = 50_000


@dataclass(frozen=True)
class Design:
    """Which columns of the training sheet play which role. An empty name means none."""

    phenotype: str = ""
    case: str = ""
    controls: tuple[str, ...] = ()
    """Needed only when the phenotype has more than two groups."""
    age: str = ""
    subject: str = ""
    test_cases: tuple[str, ...] = ()
    """Further labels that mean case in a test cohort's sheet."""
    test_controls: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    test_phenotypes: tuple[str, ...] = ()
    """For each test cohort, the column of its labels, or “none”. Empty where it is named as in training."""


NO_COLUMN = "none"


def with_test_labels_following(old: Design, new: Design) -> Design:
    """A test label was declared to mean a training group. It follows that group, or goes if that is not compared."""
    if (old.test_cases, old.test_controls) != (new.test_cases, new.test_controls) or not old.case:
        return new
    if columns.label_key(old.phenotype) not in ("", columns.label_key(new.phenotype)):
        return replace(new, test_cases=(), test_controls=(), test_phenotypes=())
    old_case, new_case = columns.label_key(old.case), columns.label_key(new.case)
    # With two groups the controls need not be named.
    old_controls = set(map(columns.label_key, old.controls)) or {new_case} - {old_case}
    new_controls = set(map(columns.label_key, new.controls)) or {old_case} - {new_case} or old_controls
    cases: list[str] = []
    controls: list[str] = []
    for labels, meant in ((old.test_cases, {old_case}), (old.test_controls, old_controls)):
        if meant == {new_case}:
            cases += labels
        elif meant <= new_controls:
            controls += labels
    return replace(new, test_cases=tuple(cases), test_controls=tuple(controls))


def propose_design(sheet: pd.DataFrame) -> Design:
    """The case is never guessed: a wrong guess would turn every result around."""
    return Design(
        phenotype=columns.propose_phenotype(sheet) or "",
        age=columns.propose_age(sheet) or "",
        subject=columns.propose_subject(sheet) or "",
    )


def assemble_study(training: LoadedCohort, tests: Sequence[LoadedCohort], design: Design) -> Study:
    """Raises InputError for anything that would make the analysis impossible or dishonest."""
    case, controls = _name_groups(training, design)
    cpgs = shared_cpgs([training, *tests])
    usual = _usually_measured(training, cpgs)
    loaded = [training, *tests]
    phenotypes = [phenotype_column(each, design, number) for number, each in enumerate(loaded)]
    subjects = [_subjects(each, design, training) for each in loaded]
    cohort = _assemble(training, design, phenotypes[0], subjects[0], cpgs, usual, [case], controls, is_training=True)
    test_cases, test_controls = [case, *design.test_cases], [*controls, *design.test_controls]
    others = tuple(
        _assemble(test, design, phenotypes[number], subjects[number], cpgs, usual, test_cases, test_controls)
        for number, test in enumerate(tests, 1)
    )
    study = Study(
        cohort,
        others,
        Groups(case, " / ".join(controls)),
        tuple(subjects),
    )
    check_group_sizes(study, training.sheet_file)
    check_scales(study.cohorts, [training, *tests])
    check_no_sample_twice(study.cohorts, study.subjects)
    return study


def phenotype_groups(training: LoadedCohort, phenotype: str) -> dict[str, int]:
    """The groups and their sizes; there are at least two."""
    column = columns.require_column(training.sheet, phenotype, training.sheet_file)
    sizes = columns.group_sizes(training.sheet[column])
    if len(sizes) < 2:
        found = f"only one class, {listed(sizes)}" if sizes else "no labels"
        raise InputError(
            f"Among the samples that match the matrix, column {quoted(column)} has {found}.",
            "Training needs both cases and controls: add the other group, or name the column that tells "
            "them apart “phenotype”.",
            file=training.sheet_file,
        )
    return sizes


def chosen_column(design: Design, number: int) -> str:
    """`number` is 1 for the first test cohort."""
    return design.test_phenotypes[number - 1] if 0 < number <= len(design.test_phenotypes) else ""


def phenotype_column(cohort: LoadedCohort, design: Design, number: int) -> str | None:
    """Never guessed: another column may well have the same labels, such as yes and no, for something else."""
    if (chosen := chosen_column(design, number)).casefold() == NO_COLUMN:
        return None
    if chosen:
        return columns.require_column(cohort.sheet, chosen, cohort.sheet_file)
    return columns.find_column(cohort.sheet, design.phenotype)


def needs_phenotype_column(cohort: Cohort, design: Design, number: int, groups: Groups) -> bool:
    """Whether a test sheet lacks the training's column, yet seems to hold labels."""
    if cohort.phenotype or chosen_column(design, number):
        return False
    has_case = cohort.sheet.map(columns.label_key).eq(columns.label_key(groups.case)).any(axis=None)
    return bool(has_case or columns.propose_phenotype(cohort.sheet))


def unknown_labels(cohort: Cohort) -> list[str]:
    """A test cohort's labels that are neither case nor control."""
    if cohort.phenotype is None:
        return []
    return list(columns.group_sizes(cohort.sheet[cohort.phenotype][~cohort.is_labelled]))


def shared_cpgs(cohorts: Sequence[LoadedCohort]) -> Strings:
    first, *others = (pa.array(cohort.matrix.cpgs) for cohort in cohorts)
    rows = pc.sort_indices(first).to_numpy()
    for other in others:
        checkpoint()
        rows = rows[np.asarray(pc.is_in(first, other))[rows]]
    shared: Strings = cohorts[0].matrix.cpgs[rows]
    if len(shared) >= FEWEST_SHARED_CPGS:
        return shared
    if len(cohorts) == 1:
        raise InputError(
            f"The matrix has only {len(shared)} CpGs.",
            f"At least {FEWEST_SHARED_CPGS} are needed, one in each row.",
            file=cohorts[0].matrix_file,
        )
    starts = "; ".join(f"{quoted(each.name)} starts with {listed(each.matrix.cpgs[:2])}" for each in cohorts)
    raise InputError(
        f"The cohorts share {len(shared) or 'no'} CpGs, and at least {FEWEST_SHARED_CPGS} are needed: {starts}.",
        "Use matrices that list the same CpGs, or first remove the test cohort that does not fit.",
    )


def _name_groups(training: LoadedCohort, design: Design) -> tuple[str, list[str]]:
    """The case and the controls, as the sheet spells them."""
    file = training.sheet_file
    if not design.phenotype:
        raise InputError(
            f"None of the columns {listed(training.sheet.columns, 12)} is named like a phenotype.",
            "Choose the column that tells cases from controls (--phenotype on the command line).",
            file=file,
        )
    groups = {columns.label_key(label): label for label in phenotype_groups(training, design.phenotype)}
    for label in (design.case, *design.controls):
        if columns.label_key(label) not in groups:
            raise InputError(
                f"No sample has the label {quoted(label)} in column {quoted(design.phenotype)}.",
                f"Choose among {listed(groups.values(), 12)}.",
                file=file,
            )
    case = groups.pop(columns.label_key(design.case))
    named = {columns.label_key(label) for label in design.controls}
    if columns.label_key(case) in named:
        raise InputError(f"{quoted(case)} is named as both case and control.", "Choose one role for it.")
    if not named and len(groups) > 1:
        raise InputError(
            f"Besides {quoted(case)}, column {quoted(design.phenotype)} has {listed(groups.values(), 12)}.",
            "Say which are the controls (--control on the command line), or mend a misspelt label.",
            file=file,
        )
    return case, [label for key, label in groups.items() if key in named or not named]


def _assemble(
    loaded: LoadedCohort,
    design: Design,
    phenotype: str | None,
    subjects: dict[str, str],
    cpgs: Strings,
    usual: Integers,
    cases: list[str],
    controls: list[str],
    *,
    is_training: bool = False,
) -> Cohort:
    sheet = loaded.sheet
    labels = (sheet[phenotype] if phenotype else pd.Series("", sheet.index)).map(columns.label_key)
    is_case, is_control = (labels.isin(map(columns.label_key, names)).to_numpy() for names in (cases, controls))
    everyone = _values(loaded, cpgs)
    too_empty = np.isnan(everyone[usual]).mean(axis=0) > MOST_MISSING_IN_SAMPLE
    reasons: dict[str, Mask] = {
        "in neither group": ~(is_case | is_control) & is_training,
        "no phenotype": (labels == "").to_numpy() & is_training,
        "over half of its values are missing": too_empty,
        "excluded by you": sheet.index.isin(design.excluded),
    }
    left_out = {sample: reason for reason, applies in reasons.items() for sample in sheet.index[applies]}
    kept = ~sheet.index.isin(left_out)
    if not kept.any():
        raise InputError(
            f"No sample is left ({'; '.join(sorted(set(left_out.values())))}).",
            "Load a matrix with values for the training cohort's CpGs, or bring samples back.",
            file=loaded.matrix_file,
        )
    sheet = sheet[kept]
    ages = np.full(len(sheet), np.nan)
    if is_training and design.age:
        age = columns.require_column(sheet, design.age, loaded.sheet_file)
        ages = columns.read_ages(sheet, age, loaded.sheet_file)
    elif design.age and (own_age := columns.find_column(sheet, design.age)):
        ages = columns.as_numbers(sheet[own_age])
    if is_training and design.subject:
        columns.require_column(sheet, design.subject, loaded.sheet_file)
    values, named_people = (
        of_samples(everyone, kept),
        number_people([subjects.get(each, "") for each in sheet.index]),
    )
    return Cohort(
        name=loaded.name,
        cpgs=cpgs,
        values=values,
        sheet=sheet,
        phenotype=phenotype,
        is_case=is_case[kept],
        is_control=is_control[kept] & ~is_case[kept],
        ages=ages,
        people=join_replicates(values, named_people, sheet.index.isin(subjects)),
        named_people=named_people,
        left_out=left_out,
    )


def _subjects(loaded: LoadedCohort, design: Design, training: LoadedCohort) -> dict[str, str]:
    """The subject of each sample that names one. A test sheet may have such a column though training has none."""
    if not design.subject and columns.propose_subject(training.sheet):
        return {}  # the user has turned it off
    column = columns.find_column(loaded.sheet, design.subject) or columns.propose_subject(loaded.sheet)
    keys = loaded.sheet[column].map(columns.label_key).items() if column else ()
    return {str(sample): key for sample, key in keys if key not in ("", "-")}


def _usually_measured(training: LoadedCohort, cpgs: Strings) -> Integers:
    """The CpGs by which a sample's missingness is judged: masked probes are no fault of the sample."""
    some = evenly_spaced(len(cpgs), CPGS_FOR_MISSINGNESS)
    usual = some[np.isnan(_values(training, cpgs[some])[:]).mean(axis=1) <= 0.5]
    return usual if len(usual) else some


def _values(loaded: LoadedCohort, cpgs: Strings) -> Window:
    checkpoint()
    matrix = loaded.matrix
    rows = pc.index_in(pa.array(cpgs), pa.array(matrix.cpgs)).to_numpy()
    return Window(matrix.values, rows, pd.Index(matrix.samples).get_indexer(loaded.sheet.index))
