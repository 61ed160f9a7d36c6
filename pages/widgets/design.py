"""The Data page's design: giving the sheets' columns and labels their roles."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.digests import digest
from core.phrases import quoted
from core.pipelines.snapshot import Snapshot
from core.study import columns
from core.study.design import NO_COLUMN, possible_controls
from pages.widgets.settings import edit_design, on_change
from pages.widgets.text import caution

NONE = "(none)"


def design_form(snapshot: Snapshot) -> None:
    design = snapshot.settings.design
    sheet = snapshot.loaded[0].sheet
    sizes = columns.group_sizes(sheet.get(columns.find_column(sheet, design.phenotype), ()))
    spelt = {columns.label_key(label): label for label in sizes}
    case = spelt.get(columns.label_key(design.case))
    others = possible_controls([label for label in sizes if label != case])
    controls = [label for label in others if columns.label_key(label) in map(columns.label_key, design.controls)]
    places = st.columns(4, vertical_alignment="bottom")

    def column(place: int, label: str, name: str, help_text: str, **cleared: object) -> None:
        options = ["", *sheet.columns]
        start = options.index(columns.find_column(sheet, getattr(design, name)) or "")
        saving = on_change(
            f"{name}-{digest(options)}", lambda chosen: edit_design(snapshot, **{name: chosen}, **cleared)
        )
        places[place].selectbox(label, options, start, lambda each: each or NONE, help=help_text, **saving)

    def name_case(chosen: str | None) -> None:
        """If the only control becomes the case, the two change places."""
        rest = [label for label in controls if label != chosen] or ([case] if controls and case else [])
        edit_design(snapshot, case=chosen or "", controls=tuple(rest))

    column(0, "Phenotype column", "phenotype", "The column that tells cases from controls.", case="", controls=())
    places[1].selectbox(
        "Which group is the case?",
        list(sizes),
        list(sizes).index(case) if case else None,
        lambda label: f"{label} ({sizes[label]})",
        placeholder="Choose the case",
        help="The group of interest. High scores will mean this group.",
        **on_change(f"case-{digest(design.phenotype, sizes)}", name_case),
    )
    column(2, "Age column", "age", "MS-SPCA uses it to rank CpGs. Missing ages take the mean age.")
    column(
        3,
        "Subject column",
        "subject",
        "Needed when a person gave several samples: they are then held out together. Without it, every sample counts "
        "as a different person.",
    )
    if case and (others[1:] or design.controls):
        st.multiselect(
            "Which groups are the controls?",
            others,
            controls,
            help="Samples of any other group are left out.",
            **on_change(
                f"controls-{digest(design.phenotype, others)}",
                lambda chosen: edit_design(snapshot, controls=tuple(chosen)),
            ),
        )


def test_phenotype_form(snapshot: Snapshot, number: int) -> None:
    """Asked only where the test sheet lacks the training's column."""
    design = snapshot.settings.design
    cohort = snapshot.study.cohorts[number]
    saved = design.chosen_column(number)
    if cohort.sheet.columns.empty or (cohort.phenotype and not saved):
        return
    if snapshot.study.lacks_phenotype_column(number):
        caution(f"This sheet has no column {quoted(design.phenotype)}. Until you choose one, the cohort has no labels.")

    def choose(column: str) -> None:
        chosen = (
            column if each == number else design.chosen_column(each) for each in range(1, len(snapshot.plan.cohorts))
        )
        edit_design(snapshot, test_phenotypes=tuple(chosen))

    options = [*cohort.sheet.columns, NO_COLUMN]
    st.selectbox(
        "Which column holds this cohort's labels?",
        options,
        options.index(cohort.phenotype or NO_COLUMN) if saved else None,
        lambda each: NONE if each == NO_COLUMN else each,
        width=400,
        **on_change(f"test-phenotype-{digest(number, design.phenotype)}", choose),
    )


def test_labels_form(snapshot: Snapshot) -> None:
    """Lets labels that the training cohort lacks count as case or control."""
    design = snapshot.settings.design
    unknown = (label for cohort in snapshot.study.tests for label in cohort.unknown_labels)
    if not (labels := sorted({*design.test_cases, *design.test_controls, *unknown})):
        return

    def ask(place: DeltaGenerator, role: str, saved: tuple[str, ...], taken: tuple[str, ...]) -> None:
        name = f"test_{role}s"
        options = [label for label in labels if label not in taken]
        saving = on_change(
            f"{name}-{digest(design.contrast)}", lambda chosen: edit_design(snapshot, **{name: tuple(chosen)})
        )
        place.multiselect(
            f"Test labels that also mean {role}", options, [each for each in saved if each in options], **saving
        )

    left, right = st.columns(2)
    ask(left, "case", design.test_cases, design.test_controls)
    ask(right, "control", design.test_controls, design.test_cases)
