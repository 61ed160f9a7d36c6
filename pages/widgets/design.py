"""The Data page's design: giving the sheets' columns and labels their roles."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.digests import digest
from core.outcomes.kinds import KINDS
from core.outcomes.outcome import OutcomeName
from core.outcomes.two_groups import possible_controls
from core.phrases import quoted
from core.pipelines import roles
from core.pipelines.snapshot import Snapshot
from core.quality.confounding import Imbalance, find_imbalances
from core.sheet import columns
from core.study.covariates import candidates, usual_covariates
from core.study.design import NO_COLUMN, Design, further_kinds, kinds_without_case
from core.study.study import Cohort
from pages.widgets.settings import change_design, edit_design, on_change
from pages.widgets.text import as_code, caution

NONE = "(none)"
MOST_TICK_BOXES = 16


def has_numeric_phenotype(snapshot: Snapshot) -> bool:
    """Whether the phenotype's column is likelier to hold a number or a time than groups."""
    design, sheet = snapshot.settings.design, snapshot.loaded[0].sheet
    phenotype = columns.find_column(sheet, design.phenotype)
    kinds = kinds_without_case(sheet, phenotype, design) if phenotype else []
    return bool(kinds) and kinds[0].column_type == "number"


def design_form(snapshot: Snapshot) -> None:
    """Draw the choices of phenotype, case, controls, age and subject."""
    design = snapshot.settings.design
    sheet = snapshot.loaded[0].sheet
    sizes = columns.group_sizes(sheet.get(columns.find_column(sheet, design.phenotype), ()))
    spelt = {columns.label_key(label): label for label in sizes}
    case = spelt.get(columns.label_key(design.case))
    others = possible_controls([label for label in sizes if label != case])
    controls = [label for label in others if columns.label_key(label) in map(columns.label_key, design.controls)]
    places = st.columns(4, vertical_alignment="bottom")

    def column(place: int, label: str, name: str, help_text: str, choose: Callable[[Design, str], Design]) -> None:
        options = ["", *sheet.columns]
        start = options.index(columns.find_column(sheet, getattr(design, name)) or "")
        saving = on_change(f"{name}-{digest(options)}", partial(change_design, snapshot, choose))
        places[place].selectbox(label, options, start, lambda each: each or NONE, help=help_text, **saving)

    def name_case(now: Design, chosen: str | tuple[OutcomeName] | None) -> Design:
        """If the only control becomes the case, the two change places."""
        if isinstance(chosen, tuple):
            return roles.with_kind(now, KINDS[chosen[0]], sheet)
        rest = [label for label in controls if label != chosen] or ([case] if controls and case else [])
        return now.with_case(chosen or "", rest)

    help_text = "The column that holds the groups, a number, or the time of follow-up."
    column(0, "Phenotype column", "phenotype", help_text, lambda now, name: replace(now.with_case(""), phenotype=name))
    phenotype = columns.find_column(sheet, design.phenotype)
    kinds = kinds_without_case(sheet, phenotype, design) if phenotype else []
    caseless = [(kind.name,) for kind in kinds]
    further = [(kind.name,) for kind in further_kinds(sheet, phenotype, design)]
    is_numeric = has_numeric_phenotype(snapshot)
    shared = [label for label, size in sizes.items() if size > 1 or label == case]
    choices: list[Any] = [*further, *caseless, *shared] if is_numeric else [*sizes, *caseless, *further]
    saved = case or (design.compares,)

    def title(choice: str | tuple[OutcomeName]) -> str:
        if not isinstance(choice, tuple):
            return f"{choice} ({sizes[choice]})"
        offer = KINDS[choice[0]].offer
        return offer.partition(": ")[2].capitalize() if is_numeric else offer

    places[1].selectbox(
        "What does it hold?" if is_numeric else "Which group is the case?",
        choices,
        choices.index(saved) if saved in choices else None,
        title,
        placeholder="Choose" if is_numeric else "Choose the case",
        help=None if is_numeric else "The group of interest. High scores will mean this group.",
        **on_change(f"case-{digest(design.phenotype, sizes)}", partial(change_design, snapshot, name_case)),
    )
    column(
        2,
        "Age column",
        "age",
        "MS-SPCA uses it to rank CpGs. Missing ages take the mean age.",
        lambda now, name: replace(now, age=name),
    )
    column(
        3,
        "Subject column",
        "subject",
        "Needed when a person gave several samples: they are then held out together. Without it, every sample counts "
        "as a different person.",
        lambda now, name: replace(now, subject=name),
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


def covariates_form(snapshot: Snapshot) -> None:
    """Tick boxes for the usual covariates and for any column that goes with the phenotype; a list for the rest."""
    design = snapshot.settings.design
    training = snapshot.study.training
    chosen = snapshot.study.covariates_of(0)
    usual = usual_covariates(training.variables, training.columns, design, training.outcome.columns)
    differing = [each.column for each in imbalances_of(training)]
    possible = list(dict.fromkeys([*candidates(training.variables, training.outcome.columns), *chosen]))
    offered = [*usual, *(name for name in possible if name in differing and name not in usual)][:MOST_TICK_BOXES]
    rest = [name for name in possible if name not in offered]
    if not possible:
        return

    def choose_others(ticked: Collection[str]) -> None:
        now = Snapshot.of(snapshot.project).study.covariates_of(0)
        for name in (name for name in rest if (name in ticked) != (name in now)):
            change_design(snapshot, roles.with_covariate, name, name in ticked)

    st.markdown(
        "**Adjust for**" + (" (≠ marks those that differ between the groups)" if set(offered) & set(differing) else ""),
        help="Differences and every verdict adjust for the ticked columns. Do not tick one that follows from the "
        "phenotype, such as stage or treatment.",
    )
    key = digest(design.phenotype, usual, possible)
    with st.container(horizontal=True, vertical_alignment="center"):
        for name in offered:
            saving = on_change(f"adjust-{key}-{name}", partial(change_design, snapshot, roles.with_covariate, name))
            st.checkbox(as_code(name) + (" ≠" if name in differing else ""), name in chosen, **saving)
        if rest:
            st.multiselect(
                "Other columns to adjust for",
                rest,
                [name for name in rest if name in chosen],
                placeholder="Other columns",
                label_visibility="collapsed",
                width=260,
                **on_change(f"adjust-others-{digest(key, rest)}", choose_others),
            )


@lru_cache(maxsize=2)
def imbalances_of(cohort: Cohort) -> tuple[Imbalance, ...]:
    """The columns that go with the phenotype, cached between runs of the page."""
    return find_imbalances(cohort)


def test_phenotype_form(snapshot: Snapshot, number: int) -> None:
    """Ask which column holds a test cohort's labels, where its sheet lacks the training's column."""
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
