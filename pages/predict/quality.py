import streamlit as st

from core.figures import quality as figures
from core.figures.style import coloured_groups
from core.phrases import counted
from core.workflow.claims import imbalance_warning
from core.workflow.predict import claims, steps
from pages.widgets import display, work
from pages.widgets.navigation import PREDICT, begin_step, end_step
from pages.widgets.quality import components_view, exclusion_form
from pages.widgets.settings import settings_form
from pages.widgets.text import caution, finding

corner = begin_step(
    PREDICT,
    "quality",
    "Decide whether every sample is fit to use, and whether batches could pass for biology.",
)
analysis: steps.PredictAnalysis = work.ready_analysis(PREDICT)
work.require(analysis, steps.QUALITY)
study = steps.study_of(analysis)
number = display.choose(
    corner, "Cohort", [study.training.name + " (training)", *(test.name for test in study.tests)], "quality-cohort"
)
cohort, quality = study.cohorts[number], analysis.result(steps.QUALITY)[number]
groups = coloured_groups(study.groups, cohort.is_case, cohort.is_control)
flagged = (quality.samples["concern"] != "").to_numpy()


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


def surrogates_view() -> None:
    form = settings_form(analysis)
    form.tick(
        "sva",
        "Remove surrogate variables (SVA)",
        "Finds hidden factors, such as batches, while protecting phenotype and age. They are learned anew inside each "
        "fold and applied to other samples without labels, so the later steps take longer.",
    )
    work.require(analysis, steps.ADJUSTED)
    adjusted = analysis.result(steps.ADJUSTED)
    st.text(f"{counted(adjusted.n_variables, 'surrogate variable')} found in the training cohort.")
    if quality.associations.empty:
        st.info("The sheet has no column to compare with the components.")
        return
    for title, shown in (
        ("Before.", quality),
        (
            "After. Batches should fade. Phenotype and age are protected, so their gain is no evidence.",
            adjusted.qualities[number],
        ),
    ):
        display.chart(figures.associations_figure(shown.associations, shown.components.variance_shares), title)


for imbalance in quality.imbalances:
    caution(imbalance_warning(imbalance))
finding(f"{claims.outlier_note(quality)} This rests on {quality.n_cpgs_looked_at:,} CpGs.")
views = {
    "Principal components": lambda: components_view(quality.components, cohort, groups, flagged),
    "Components and covariates": covariates_view,
    "Value densities": densities_view,
    "Missing values": missing_view,
    "Surrogate variables": surrogates_view,
}
display.tabs(views, "quality-view")
exclusion_form(analysis, cohort, flagged, "possible outlier")
end_step(PREDICT, "quality")
