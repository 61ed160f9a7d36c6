"""The Data page's parts: loading a cohort, showing it, and giving its columns their roles."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from core.io.matching import LoadedCohort
from core.io.matrices.reader import MatrixOptions
from core.phrases import counted, quoted
from core.project.project import Project
from core.project.store import digest
from core.study import columns
from core.study.assembly import NO_COLUMN, Design, chosen_column, needs_phenotype_column
from core.study.contrast import Cohort
from core.workflow.predict import claims
from core.workflow.predict.plan import (
    CohortFiles,
    CohortSource,
    PredictPlan,
    PredictSettings,
    load_cohort,
    read_again,
    remove_test,
    rename_cohort,
)
from core.workflow.predict.steps import PredictAnalysis, study_of
from core.workflow.steps import Announce
from pages.widgets import files, reading, session, work
from pages.widgets.session import setting_key
from pages.widgets.settings import edit_settings, save
from pages.widgets.text import caution

MATRIX = (
    "Methylation matrix",
    "CSV, TSV, Excel or .rds, zipped or not; betas, percents or M-values. Or one file for each sample, of betas or of "
    "read counts.",
)
SHEET_HELP = "CSV or Excel, with a row for each sample: its name as in the matrix, its group, and any other columns."
NONE = "(none)"
LONGEST_NAME = 60


def cohort_form(
    role: str, load: Callable[[Project[PredictPlan], CohortSource, Announce], None], *, sheet_optional: bool
) -> None:
    project = session.current_project(PredictPlan)
    # The key changes once a cohort is in, which frees the uploads' memory.
    key = digest(project.read_plan().cohorts if project else ())
    chosen = files.choose_files(role, key, MATRIX, ("Sample sheet" + " (optional)" * sheet_optional, SHEET_HELP))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input(
            "Name for this cohort (optional)", key=f"name-{role}-{key}", max_chars=LONGEST_NAME, width=400
        ).strip()
        with st.popover("How to read the matrix", type="tertiary"):
            options = reading.matrix_options(MatrixOptions(), f"{role}-{key}")
    if not files.load_pressed(f"Load the {role} cohort", chosen):
        return
    target = project or session.new_project(PredictPlan)

    def read(announce: Announce) -> None:
        with chosen.on_disk(target.folder, announce) as (matrix, sheet):
            load(target, CohortSource(name or chosen.name or role, matrix, sheet, options), announce)

    work.start_loading(target, read)
    st.rerun()


def cohort_summary(analysis: PredictAnalysis, number: int, cohort: Cohort | None) -> None:
    project, stored = analysis.project, analysis.plan.cohorts[number]
    loaded = load_cohort(project.data, stored)
    line = f"{loaded.name}: {counted(len(loaded.sheet), 'sample')} × {counted(len(loaded.matrix.cpgs), 'CpG')}"
    if cohort and cohort.is_labelled.any():
        line += f"; {counted(int(cohort.is_case.sum()), 'case')} and {counted(int(cohort.is_control.sum()), 'control')}"
        line += f", by the column {quoted(cohort.phenotype)}"
    elif cohort:
        line += "; no labels"
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.text(line, width="stretch")
        with st.popover("Rename", type="tertiary", key=setting_key(f"renaming-{digest(stored)}")):
            _name_field(analysis, stored)
        if number:
            with st.popover("Remove", type="tertiary", key=setting_key(f"removing-{digest(stored)}")):
                if st.button("Remove it from the project for good", key=f"remove-{digest(stored)}"):
                    save(analysis, partial(remove_test, project, stored), by_button=True)
    if cohort and number and len(cohort.sheet.columns):
        _test_phenotype_form(analysis, number, cohort)
    for note in claims.sample_notes(loaded, cohort):
        caution(note)
    with (details := st.expander("How it was read", key=f"read-{number}", on_change="rerun", type="compact")):
        if details.open:
            reading.matrix_reading(
                project, loaded.matrix, stored.reading, partial(read_again, project, number), str(number)
            )
            if len(loaded.sheet.columns):
                st.dataframe(loaded.sheet.rename_axis("sample"), height=220)


def _test_phenotype_form(analysis: PredictAnalysis, number: int, cohort: Cohort) -> None:
    design = analysis.plan.settings.design
    saved = chosen_column(design, number)
    if not saved and cohort.phenotype:
        return
    if needs_phenotype_column(cohort, design, number, study_of(analysis).groups):
        caution(f"This sheet has no column {quoted(design.phenotype)}. Until you choose one, the cohort has no labels.")
    key = setting_key(f"test-phenotype-{digest(analysis.plan.cohorts[number], design.phenotype)}")

    def choose(settings: PredictSettings) -> PredictSettings:
        chosen = [chosen_column(settings.design, each) for each in range(1, len(analysis.plan.cohorts))]
        chosen[number - 1] = st.session_state[key]
        return replace(settings, design=replace(settings.design, test_phenotypes=tuple(chosen)))

    options = [*cohort.sheet.columns, NO_COLUMN]
    st.selectbox(
        "Which column holds this cohort's labels?",
        options,
        options.index(cohort.phenotype or NO_COLUMN) if saved else None,
        lambda each: NONE if each == NO_COLUMN else each,
        key=key,
        on_change=lambda: edit_settings(analysis, choose),
        width=400,
    )


def _name_field(analysis: PredictAnalysis, stored: CohortFiles) -> None:
    key = setting_key(f"name-{digest(stored)}")
    name = st.text_input("Its name in findings and captions", stored.name, LONGEST_NAME, key).strip()
    if name not in ("", stored.name):
        save(analysis, partial(rename_cohort, analysis.project, stored, name), by_button=True)


def design_form(analysis: PredictAnalysis, training: LoadedCohort) -> Design:
    """The design as the widgets have it. Its case is empty until every choice is made."""
    saved, sheet = analysis.plan.settings.design, training.sheet

    def column(label: str, name: str, current: str, help_text: str) -> str:
        options = ["", *sheet.columns]
        index = options.index(columns.find_column(sheet, current) or "")
        return st.selectbox(label, options, index, lambda each: each or NONE, key=setting_key(name), help=help_text)

    places = st.columns(4, vertical_alignment="bottom")
    with places[0]:
        phenotype = column(
            "Phenotype column", "phenotype", saved.phenotype, "The column that tells cases from controls."
        )
    sizes = columns.group_sizes(sheet[phenotype]) if phenotype else {}
    unchanged = phenotype == saved.phenotype
    case = places[1].selectbox(
        "Which group is the case?",
        list(sizes),
        list(sizes).index(saved.case) if unchanged and saved.case in sizes else None,
        lambda label: f"{label} ({sizes[label]})",
        key=setting_key(f"case-{phenotype}"),
        placeholder="Choose the case",
        help="The group to be predicted. High scores will mean this group.",
    )
    with places[2]:
        age = column("Age column", "age", saved.age, "Used only to rank CpGs. Missing ages take the mean age.")
    with places[3]:
        subject = column(
            "Subject column",
            "subject",
            saved.subject,
            "Needed when a person gave several samples: they are then held out together. Without it, every "
            "sample counts as a different person.",
        )
    controls: list[str] = []
    if case and len(sizes) > 2:
        others = [label for label in sizes if label != case]
        default = [label for label in saved.controls if unchanged and label in others]
        controls = st.multiselect(
            "Which groups are the controls?", others, default, key=setting_key(f"controls-{phenotype}-{case}")
        )
        case = case if controls else None
    return replace(saved, phenotype=phenotype, case=case or "", controls=tuple(controls), age=age, subject=subject)


def test_labels_form(analysis: PredictAnalysis, unknown: list[str]) -> Design:
    """Lets labels that the training cohort lacks count as case or control."""
    saved = analysis.plan.settings.design
    options = list(dict.fromkeys([*saved.test_cases, *saved.test_controls, *unknown]))
    if not options:
        return saved
    groups = digest(saved.phenotype, saved.case, saved.controls)  # the labels follow their groups, not these fields
    left, right = st.columns(2)
    cases = left.multiselect(
        "Test labels that also mean case",
        options,
        saved.test_cases,
        key=setting_key(f"test-cases-{groups}"),
    )
    rest = [label for label in options if label not in cases]
    controls = right.multiselect(
        "Test labels that also mean control",
        rest,
        [label for label in saved.test_controls if label in rest],
        key=setting_key(f"test-controls-{groups}"),
    )
    return replace(saved, test_cases=tuple(cases), test_controls=tuple(controls))
