"""The Data page's parts: loading a cohort, showing it, and giving its columns their roles."""

import re
from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from core.data import columns
from core.data.arrays.checks import describe_scale
from core.data.arrays.cohort import Cohort
from core.data.arrays.matching import LoadedCohort
from core.data.arrays.study import Design
from core.phrases import counted
from core.workflow.predict import claims
from core.workflow.predict.plan import CohortSource, PredictPlan
from core.workflow.predict.steps import PredictAnalysis
from core.workflow.project import Project
from core.workflow.steps import Announce
from core.workflow.store import digest
from pages.widgets import files, session, work
from pages.widgets.settings import setting_key
from pages.widgets.text import caution

MATRIX_HELP = "CSV or TSV, plain or gzipped. CpG ids in the first column, then one column for each sample."
SHEET_HELP = "CSV or TSV with one row for each sample: its name as in the matrix, its group, and any other columns."
NONE = "(none)"


def cohort_form(
    role: str, load: Callable[[Project[PredictPlan], CohortSource, Announce], None], *, sheet_optional: bool
) -> None:
    project = session.current_project(PredictPlan)
    # The key changes once a cohort is in, which frees the uploads' memory.
    key = f"{role}-{digest(project.read_plan().cohorts if project else ())}"
    way = files.ask_way(f"{role}-way")
    ask = st.file_uploader if way == files.UPLOAD else st.text_input
    left, right = st.columns(2)
    with left:
        matrix = ask("Methylation matrix", key=f"matrix-{way}-{key}", help=MATRIX_HELP)
    with right:
        sheet = ask("Sample sheet" + " (optional)" * sheet_optional, key=f"sheet-{way}-{key}", help=SHEET_HELP)
    name = st.text_input("Name for this cohort (optional)", key=f"name-{key}", max_chars=60, width=400).strip()
    if not st.button(f"Load the {role} cohort", type="primary"):
        return
    if not matrix or not (sheet or sheet_optional):
        caution("Choose a matrix first." if sheet_optional else "Choose both a matrix and a sample sheet first.")
        return
    target = project or session.new_project(PredictPlan)

    def read(announce: Announce) -> None:
        with files.on_disk([matrix, sheet] if sheet else [matrix], target.folder) as sources:
            stem = re.sub(r"(\.(csv|tsv|txt|gz))+$", "", sources[0].name, flags=re.IGNORECASE)
            load(
                target,
                CohortSource(name or stem or role, sources[0], sources[1] if sheet else None),
                announce,
            )

    work.start_loading(target, read)
    st.rerun()


def cohort_summary(loaded: LoadedCohort, cohort: Cohort | None) -> None:
    size = f"{counted(len(loaded.sheet), 'sample')} × {counted(len(loaded.matrix.cpgs), 'CpG')}"
    line = f"{loaded.name}: {size}, read as {describe_scale(loaded.matrix.values)}"
    if cohort and cohort.is_labelled.any():
        line += f"; {counted(int(cohort.is_case.sum()), 'case')} and {counted(int(cohort.is_control.sum()), 'control')}"
    elif cohort:
        line += "; no labels"
    st.text(line, width="stretch")
    for note in claims.sample_notes(loaded, cohort):
        caution(note)


def design_form(analysis: PredictAnalysis, training: LoadedCohort) -> Design:
    """The design as the widgets have it. Its case is empty until every choice is made."""
    saved, sheet = analysis.plan.settings.design, training.sheet

    def key(name: str) -> str:
        return setting_key(analysis, name, (saved, analysis.plan.cohorts[0]))

    def column(label: str, name: str, current: str, help_text: str) -> str:
        options = ["", *sheet.columns]
        index = options.index(columns.find_column(sheet, current) or "")
        return st.selectbox(label, options, index, lambda each: each or NONE, key=key(name), help=help_text)

    places = st.columns(4)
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
        key=key(f"case-{phenotype}"),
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
            "Which groups are the controls?", others, default, key=key(f"controls-{phenotype}-{case}")
        )
        case = case if controls else None
    return replace(saved, phenotype=phenotype, case=case or "", controls=tuple(controls), age=age, subject=subject)


def test_labels_form(analysis: PredictAnalysis, unknown: list[str]) -> Design:
    """Lets labels that the training cohort lacks count as case or control."""
    saved = analysis.plan.settings.design
    options = list(dict.fromkeys([*saved.test_cases, *saved.test_controls, *unknown]))
    if not options:
        return saved
    left, right = st.columns(2)
    cases = left.multiselect(
        "Test labels that also mean case",
        options,
        saved.test_cases,
        key=setting_key(analysis, "test-cases", saved),
    )
    rest = [label for label in options if label not in cases]
    controls = right.multiselect(
        "Test labels that also mean control",
        rest,
        [label for label in saved.test_controls if label in rest],
        key=setting_key(analysis, "test-controls", saved),
    )
    return replace(saved, test_cases=tuple(cases), test_controls=tuple(controls))
