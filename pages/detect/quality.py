import streamlit as st

from core.figures import counts as figures
from core.figures.quality import density_figure
from core.workflow.claims import imbalance_warning
from core.workflow.detect import claims, steps
from core.workflow.detect.people import roles_of
from pages.widgets import display, work
from pages.widgets.navigation import DETECT, begin_step, end_step
from pages.widgets.quality import components_view, exclusion_form
from pages.widgets.settings import expert_settings, settings_form
from pages.widgets.text import caution, finding


def filter_settings() -> None:
    with expert_settings():
        form = settings_form(analysis, "filters")
        form.number("min_depth", "Least depth", "Reads needed in the sample, and also in its reference.", (1, 10_000))
        form.number(
            "top_depth_share",
            "Share of deepest sites dropped",
            "They are mostly repeats and PCR copies.",
            (0, 0.5),
            step=0.001,
            format="%.3f",
        )
        form.number("min_methylated", "Least methylated reads", "In the sample or its reference.", (0, 10_000))
        contexts = {"CG": "CpG", "CHG": "CHG", "CHH": "CHH", "all": "All"}
        form.choice("context", "Context", "Applies to files that state it; Bismark coverage files do not.", contexts)
        form.tick("pool_strands", "Pool the two strands of a CpG", "Applies to files that state the strand.")


begin_step(
    DETECT, "quality", "Decide whether every sample has enough reads, and whether the groups were sequenced alike."
)
analysis: steps.DetectAnalysis = work.ready_analysis(DETECT)
work.require(analysis, steps.QUALITY, if_stuck=filter_settings)
roles, quality = roles_of(analysis), analysis.result(steps.QUALITY)
groups, nearly_empty = figures.role_colours(roles), quality.samples["nearly_empty"].to_numpy()


def depth_view() -> None:
    left, right = st.columns([3, 2])
    with left:
        display.chart(figures.depth_figure(quality.depths, quality.deep_enough, groups), "One curve for each sample.")
    with right:
        display.chart(
            figures.by_group_figure(quality.samples["median_depth"], groups, "Median depth (reads)"),
            "The groups should overlap.",
        )


if warning := claims.empty_samples_warning(quality):
    caution(warning)
for imbalance in quality.imbalances:
    caution(imbalance_warning(imbalance))
(caution if claims.has_unequal_depth(quality) else finding)(claims.depth_note(quality))
views = {
    "Sites": lambda: display.chart(
        figures.per_sample_bars(quality.samples["usable_sites"], groups, "Usable sites"),
        "Sites with enough reads. A very short bar is a failed library.",
    ),
    "Overlap": lambda: display.chart(
        figures.sharing_figure(quality.sharing), "The more sites on the right, the more can be compared."
    ),
    "Depth": depth_view,
    "Levels": lambda: display.chart(
        density_figure(quality.level_centres, quality.level_densities, groups, "Methylation level"),
        "One curve for each sample. One that lacks the peak at 0 may be poorly converted.",
    ),
    "Correlation": lambda: display.chart(
        figures.correlation_figure(quality.correlations, roles.samples, groups),
        "Of levels, at the sites that both samples cover. A dark row is a sample unlike the rest.",
    ),
    "Principal components": lambda: components_view(quality.components, roles, groups, nearly_empty),
}
if quality.are_levels:
    del views["Depth"]
display.tabs(views, "quality-view")
exclusion_form(analysis, roles, nearly_empty, "nearly empty sample")
if not quality.are_levels:
    filter_settings()
end_step(DETECT, "quality")
