from dataclasses import replace
from functools import partial

import streamlit as st

from core.figures import quality as figures
from core.figures.style import coloured_groups
from core.phrases import counted
from core.workflow.predict import claims, steps
from core.workflow.predict.plan import change_settings
from pages.widgets import display, work
from pages.widgets.navigation import PREDICT, begin_step, end_step
from pages.widgets.settings import save, setting_key
from pages.widgets.text import caution, finding

corner = begin_step(
    PREDICT,
    "quality",
    "Decide whether every sample is fit to use, and whether batches could pass for biology.",
)
analysis: steps.PredictAnalysis = work.ready_analysis(PREDICT)
work.require(analysis, steps.QUALITY)
study, settings = steps.study_of(analysis), analysis.plan.settings
number = display.choose(
    corner, "Cohort", [study.training.name + " (training)", *(test.name for test in study.tests)], "quality-cohort"
)
cohort, quality = study.cohorts[number], analysis.result(steps.QUALITY)[number]
groups = coloured_groups(study.groups, cohort.is_case, cohort.is_control)
flagged = (quality.samples["concern"] != "").to_numpy()


def components_view() -> None:
    count = len(quality.components.variance_shares)
    if count < 2:
        st.info("Principal components need at least three samples.")
        return
    with st.container(horizontal=True):
        options = sorted(cohort.sheet.columns, key=lambda column: column != cohort.phenotype)
        column = st.selectbox("Colour by", options, width=260)
        first = st.selectbox(
            "Components", range(count - 1), format_func=lambda n: f"PC{n + 1} and PC{n + 2}", width=200
        )
    colouring = groups if column in (None, cohort.phenotype) else column
    clicked = display.clickable_chart(
        figures.components_figure(quality.components, cohort.sheet, colouring, flagged, (first, first + 1)),
        "Each dot is a sample, and near dots have similar methylation. Clusters that follow a batch are a "
        "warning. Click a dot for its details.",
        key=f"components-{number}",
    )
    if clicked in cohort.sheet.index:
        display.sample_details(cohort.sheet, clicked)


def covariates_view() -> None:
    if quality.associations.empty:
        st.info("The sheet has no column to compare with the components.")
        return
    display.chart(
        figures.associations_figure(quality.associations, quality.components.variance_shares),
        "Each cell gives the share of a component that the column explains; the darker, the stronger the "
        "evidence. A dark cell for a batch column means a batch effect.",
    )


def densities_view() -> None:
    display.chart(
        figures.density_figure(quality.bin_centres, quality.densities, groups, "Methylation value"),
        "One curve for each sample. Betas usually peak near 0 and near 1; a flattened curve suggests a failed array.",
    )


def missing_view() -> None:
    display.chart(
        figures.per_sample_figure(100 * quality.samples["missing"], groups, "Missing values (%)"),
        "Gaps are filled with the CpG's training mean. CpGs that most samples lack are not counted here.",
    )


def exclusion_form() -> None:
    excluded = settings.design.excluded
    here = sorted({*cohort.samples, *(set(excluded) & set(cohort.left_out))})
    chosen = st.multiselect(
        "Samples to exclude",
        here,
        [sample for sample in excluded if sample in here],
        key=setting_key(analysis, f"excluded-{number}", excluded),
        placeholder="None",
        help="Exclude only for technical faults. Dropping samples because they look unlike their group would "
        "inflate the accuracy. Remove a name to bring the sample back.",
    )
    if flagged.any() and st.button(f"Exclude {counted(int(flagged.sum()), 'possible outlier')}"):
        chosen = [*chosen, *quality.samples.index[flagged]]
    wanted = tuple(sorted({*chosen, *(set(excluded) - set(here))}))
    if set(wanted) != set(excluded):
        changed = replace(settings, design=replace(settings.design, excluded=wanted))
        save(analysis, partial(change_settings, analysis.project, changed))


for imbalance in quality.imbalances:
    caution(claims.imbalance_warning(imbalance))
finding(claims.outlier_note(quality))
views = {
    "Principal components": components_view,
    "Components and covariates": covariates_view,
    "Value densities": densities_view,
    "Missing values": missing_view,
}
display.tabs(views, "quality-view")
exclusion_form()
end_step(PREDICT, "quality")
