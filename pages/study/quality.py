"""The Quality page: outliers, batches, identity, and excluding samples."""

from functools import partial

import streamlit as st

from core.msspca.method import MsSpca
from core.phrases import counted
from core.pipelines import edits
from core.quality.examination import Examination
from core.quality.sample_checks import sample_checks
from core.report import predict_charts, study_notes
from core.report import study_charts as charts
from core.study.design import exclusion_names
from core.study.sample_names import sample_labels
from pages.widgets import display, identity, work
from pages.widgets.navigation import STUDY, begin_step, end_step
from pages.widgets.settings import expert_settings, on_change, save, settings_form
from pages.widgets.tab import queued
from pages.widgets.text import lead


def filter_settings() -> None:
    """Draw the expert settings that filter reads."""
    with expert_settings():
        form = settings_form(snapshot, "filters")
        form.number("min_depth", "Least depth", "Reads needed in the sample, and also in its reference.", (1, 10_000))
        form.number(
            "top_depth_share",
            "Share of deepest sites dropped",
            "They are mostly repeats and PCR copies.",
            (0, 0.5),
            step=0.001,
            format="%.3f",
        )
        form.number(
            "min_methylated",
            "Least methylated reads",
            "For signal detection, in the sample or its reference.",
            (0, 10_000),
        )
        contexts = {"CG": "CpG", "CHG": "CHG", "CHH": "CHH", "all": "All"}
        form.choice("context", "Context", "Applies to files that state it; Bismark coverage files do not.", contexts)
        form.tick("pool_strands", "Pool the two strands of a CpG", "Applies to files that state the strand.")


corner = begin_step(
    STUDY, "quality", "Decide whether every sample is fit to use, and whether batches could pass for biology."
)
snapshot = work.ready_study(needs_outcome=False)
study = snapshot.study
names = [f"{study.training.name} (training)", *(test.name for test in study.tests)]
number = display.choose_cohort(corner, dict(enumerate(names)))
examined = snapshot.examinations[number]
cohort = examined.cohort
work.require(examined, Examination.quality, if_stuck=filter_settings if cohort.loaded.has_reads else lambda: None)
quality = examined.quality


def components_view() -> None:
    """Show the samples on chosen components, coloured by a chosen column."""
    choices, plot = st.container(horizontal=True, key="corner-of-tab"), st.container()
    pairs = range(len(quality.components.variance_shares) - 1)
    shown = [name for name, each in cohort.columns.items() if each.type != "free text" and each.values.count()]
    phenotype = cohort.phenotype or snapshot.settings.design.phenotype
    column = (
        choices.selectbox("Colour by", sorted(shown, key=lambda name: name != phenotype), width=300) if shown else None
    )
    first = choices.selectbox("Components", pairs, format_func=lambda n: f"PC{n + 1} and PC{n + 2}", width=300)
    with plot:
        details = partial(display.sample_details, cohort.sheet)
        display.chart(charts.components, examined, details=details, column=column, first=first)


def surrogates_view() -> None:
    """Offer surrogate variables, and show the components before and after they are removed."""
    settings_form(snapshot).tick(
        "sva",
        "Remove surrogate variables (SVA)",
        "For MS-SPCA. Finds hidden factors, such as batches, while protecting phenotype and age. They are learned anew "
        "inside each fold and applied to other samples without labels, so the later steps take longer.",
    )
    work.require(method := snapshot.method(MsSpca), MsSpca.adjusted)
    st.text(f"{counted(method.adjusted.n_variables, 'surrogate variable')} found in the training cohort.")
    display.chart(charts.covariates, examined)
    display.chart(predict_charts.adjusted_covariates, method, number)


def exclusion_form() -> None:
    """Let the user exclude samples, one by one or all that are flagged."""
    names = exclusion_names([each.sheet for each in snapshot.loaded], number)
    excluded = list(cohort.loaded.sheet.index[names.isin(study.design.excluded)])
    sheet = cohort.loaded.sheet
    labels = dict(zip(sheet.index, sample_labels(sheet, sheet.index), strict=True))

    def choose(chosen: list[str]) -> None:
        save(snapshot, edits.exclude, number, dict.fromkeys(excluded, False) | dict.fromkeys(chosen, True))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.multiselect(
            "Samples to exclude",
            sorted({*cohort.samples, *excluded}),
            excluded,
            format_func=labels.__getitem__,
            placeholder="None",
            help="Exclude only for technical faults. Dropping samples because they look unlike their group would "
            "inflate the accuracy. Remove a name to bring the sample back.",
            **on_change(f"excluded-{number}", choose),
        )
        if flagged := dict.fromkeys(cohort.sheet.index[quality.flagged], True):
            label = f"Exclude {counted(len(flagged), 'nearly empty sample' if quality.depth else 'possible outlier')}"
            st.button(label, on_click=queued(partial(save, snapshot, edits.exclude, number, flagged, by_button=True)))


cautions = study_notes.quality_cautions(examined)
remark = study_notes.quality_note(examined)
is_clear = not (cautions or quality.has_unequal_depth or quality.flagged.any())
line = "Some samples or columns need a look." if cautions else remark.partition(". ")[0].removesuffix(".") + "."
lead(line, "Nothing stands out" if is_clear else "To check", "green" if is_clear else "orange")
rest = remark.removeprefix(line).strip()
checks = sample_checks(cohort, quality)
numbers = {
    "Samples": len(checks),
    "People": checks["person"].nunique(),
    "With a concern": checks["concern"].ne("").sum(),
}
aside = display.Aside({title: f"{count:,}" for title, count in numbers.items()}, cautions)
aside = aside.plus(cautions=[rest]) if quality.has_unequal_depth else aside.plus(notes=[rest])
views = display.views_of(charts.QUALITY.charts, examined) | {charts.components.title: components_view}
if views.pop(charts.depth_by_group.title, None):
    views["Depth"] = lambda: display.side_by_side([charts.depth, charts.depth_by_group], examined)
if study.groups.case and not snapshot.why_not("predict"):
    views["Surrogate variables"] = surrogates_view
display.tabs(views, "quality-view", aside)
exclusion_form()
identity.section(examined)
if cohort.loaded.has_reads:
    filter_settings()
end_step(STUDY, "quality")
